/* Which bytes of an area have been given a value. */
#pragma once

#include "check/shadow.h"

/* The caller of these holds the page's lock, and each range lies within the page. */

static inline bool page_is_defined(const Area *area, uint64_t offset) {
    return area->starts_defined ||
           area->pages[offset >> PAGE_SHIFT].defined_count == page_size(area, offset);
}

/* Whether hooks have seen all of the range defined. */
bool page_has_defined(const Area *area, uint64_t offset, uint64_t size);
/* Returns the lanes that read undefined bytes. */
uint32_t page_use_and_define(Area *area, const Access *access);

/* These take locks themselves. */

/* A bit for each undefined byte of an access of up to 16 bytes within a page. */
unsigned undefined_bytes(Area *area, uint64_t offset, unsigned size);
void undefine_bytes(Area *area, uint64_t offset, unsigned bytes);
/* After a copy has defined its destination, takes that back where its source was undefined. */
void copy_undefined(Area *to, uint64_t to_offset, Area *from, uint64_t from_offset, uint64_t size);
/* For a block's own memory. */
void undefine_all(Area *area);
