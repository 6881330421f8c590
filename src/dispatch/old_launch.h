/* CUDA 3's way to launch: shape and arguments are set one by one, and stay with the function. */
#pragma once

#include "base/text.h"

#include <cuda.h>

/* Writes one argument into a buffer, which grows to hold it. */
CUresult old_launch_set(Text *arguments, size_t offset, const void *value, size_t bytes);

__typeof__(cuFuncSetBlockShape) old_cuFuncSetBlockShape;
__typeof__(cuFuncSetSharedSize) old_cuFuncSetSharedSize;
__typeof__(cuParamSetSize) old_cuParamSetSize;
__typeof__(cuParamSeti) old_cuParamSeti;
__typeof__(cuParamSetf) old_cuParamSetf;
__typeof__(cuParamSetv) old_cuParamSetv;
__typeof__(cuLaunch) old_cuLaunch;
__typeof__(cuLaunchGrid) old_cuLaunchGrid;
__typeof__(cuLaunchGridAsync) old_cuLaunchGridAsync;
