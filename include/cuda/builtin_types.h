/* All the types of the runtime API, without its functions. */
#pragma once

#include "device_types.h"
#include "driver_types.h"
#include "surface_types.h"
#include "texture_types.h"
#include "vector_types.h"
