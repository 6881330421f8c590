/* Images of format version 1, which executables that users have kept still hold. */
#pragma once

#include "base/text.h"

/* Appends the PTX of such an image, as version 2 would have it. */
void first_image_upgrade(Text *upgraded, const char *ptx);
