/* Programs that work under nvcc and GCC lean on what C++ leaves undefined, where clang's optimiser
 * would take advantage. These give such code the meaning that it has there. They take and return
 * unoptimised LLVM IR. */
#pragma once

const char *lenient_device_ir(const char *ir);
const char *lenient_host_ir(const char *ir);
