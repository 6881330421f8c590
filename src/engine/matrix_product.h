/* SERVICE_MATRIX_PRODUCT: see jit/fragments.h. */
#pragma once

#include "jit/abi.h"

void matrix_product(uint32_t lanes, uint64_t rows[][WARP_LANES]);
