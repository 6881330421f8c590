/* For each error that nvcc would not have given, the change to the source that mends it. */
#pragma once

#include "cc/messages.h"
#include "cc/source_edit.h"

/* Takes an error or a note that points into this source. */
void apply_remedies(Source *source, const Message *message, bool for_nvrtc);
