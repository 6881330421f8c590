/* For each error that nvcc would not have given, the change to the source that mends it. */
#pragma once

#include "cc/messages.h"
#include "cc/source_edit.h"

/* kernel << <grid, block >> > (...), as editors that format C++ leave it. */
void join_chevrons(Source *source);
/* Takes an error or a note that points into this source. */
void apply_remedies(Source *source, const Message *message, bool for_nvrtc);
