/* Places in the program where something is done, each known by a small number. */
#pragma once

#include "check/debug_info.h"
#include "jit/services.h"

#include <stdbool.h>

enum { SITE_BITS = 16, SITE_FRAMES = 64 };

/* 0 is the unknown site, which also stands for all beyond the last number. */
typedef uint16_t SiteId;

/* Beyond the CheckActions. */
enum { ACTION_FREE = CHECK_COMPARE_EXCHANGE + 1, ACTION_ANY };

/* What kind of access is made at a site. */
typedef struct {
    uint8_t action; /* a CheckAction */
    uint8_t scope;  /* a CheckScope, if it is strong */
    uint8_t bytes;  /* 0 for a range */
    bool is_strong; /* atomic, or volatile and counted as atomic */
    bool is_volatile;
    bool is_async;
} SiteAccess;

SiteId site_at_line(SourceLine line, SiteAccess access);
/* Where in the program the calling thread is: at an access, or at a call of CUDA's. */
SiteId site_on_host(SiteAccess access);
static inline SiteId site_of_caller(void) { return site_on_host((SiteAccess){0}); }
/* The same place as another site. */
SiteId site_with_access(SiteId site, SiteAccess access);
bool site_is_at(SiteId site, SiteId place);

SiteAccess site_access(SiteId site);
/* The innermost line in the program's own files. Slow the first time, for the host's sites. */
SourceLine site_line(SiteId site);

/* Whether the address is in libheddle or in the checker. */
bool is_heddle_code(const void *address);

/* A copy that lasts as long as the process, the same for equal strings. */
const char *intern(const char *string);
