/* Relocatable device code. An object carries its device side as LLVM IR, in a unit; the link
 * joins all units into one image, and defines the functions through which the objects register. */
#pragma once

#include "cc/lower.h"

/* Wraps a device pass's IR for an object to hold. */
bool unit_write(Text *unit, DeviceTarget target, const char *ir);

/* Links the units in these objects and static libraries, except those that one of them has linked
 * already. When there are none, `*needed` is false and the object is made only if it was true. */
bool device_link(Build *build, const Words *files, const char *object, bool *needed);

/* Checks the PTX in a file, and returns it tidied; NULL after an error. */
const char *read_ptx(const char *ptx_file, bool complete);
bool write_image(Text *image, const char *ptx, bool checked);
