/* From the device pass's unoptimised LLVM IR to PTX. */
#pragma once

#include "cc/build.h"

#define ANNOTATOR "libexec/heddle-annotate"
#define PTX_VERSION "+ptx85"

/* How device code is generated. A relocatable unit carries this until it is linked. */
typedef struct {
    uint16_t arch;
    bool arch_specific, checked, optimised, precise_division, precise_root, fuse_multiply_add;
    bool has_host_code; /* see pass_allow_host_code */
} DeviceTarget;

DeviceTarget device_target(const Options *options);
/* Such as sm_90a. */
const char *processor_of(DeviceTarget target);
bool device_lower(Build *build, DeviceTarget target, const char *ir_file, const char *ptx_file);
