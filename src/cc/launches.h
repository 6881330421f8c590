/* Forms of kernel<<<grid, block>>>(...) that nvcc reads and clang does not. */
#pragma once

#include "cc/source_edit.h"

/* Joins the chevrons that editors part, as in << <grid, block >> >, and gives {x, y} its type. */
void mend_launches(Source *source);
