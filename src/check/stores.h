/* The values of a plain store, whose stripes lie in one page. Stores of one value do not race. */
#pragma once

#include "check/shadow.h"

/* Finds lanes that write different values to one place. */
void check_among_lanes(Area *area, Accessor *accessor, const Access *access);
/* Ahead of the program and under the page's lock, so that another worker's store finds the value.
 */
void carry_out_store(Area *area, const Access *access);
