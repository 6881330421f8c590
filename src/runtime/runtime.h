/* What the parts of the runtime share. It is written on the driver API alone, so it serves both
 * devices. The two APIs number their errors alike, and so it computes in CUresult throughout. */
#pragma once

#include "api/exports.h"
#include "dispatch/dispatch.h"

#include <cuda_runtime_api.h>
#include <host/runtime_gl.h>

/* What the compiler's generated code calls */

void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
int __cudaRegisterFunction(void **handle, const void *stub, const char *unused, const char *name);
void __cudaRegisterVar(void **handle, const void *shadow, const char *unused, const char *name);
/* A texture or surface reference is a variable that holds an object. */
__typeof__(__cudaRegisterVar) __cudaRegisterTexture, __cudaRegisterSurface;
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream);
void *__heddleManagedAddress(const void *shadow);

#define ENTRY(name) EXPORT __typeof__(name) heddle_##name;
#include "api/runtime_entries.def"

/* An error that only the runtime has. */
#define RUNTIME_ERROR(name) ((CUresult)cudaError##name)

#define SAME_LAYOUT(ours, drivers) _Static_assert(sizeof(ours) == sizeof(drivers), #ours)

/* errors.c */

cudaError_t record_failure(CUresult result);
void forget_faults(void);

/* Every entry point returns through this, which keeps the thread's last error. */
static inline cudaError_t record(CUresult result) {
    return result == CUDA_SUCCESS ? cudaSuccess : record_failure(result);
}

/* Names what is unsupported on stderr. */
CUresult unsupported(const char *what);

/* devices.c */

/* Starts the driver, and checks that it has this device. */
CUresult check_device(int device);
/* Makes sure that a live context is current: the thread's own, else its device's primary one. */
CUresult enter_context(void);
CUresult primary_context(int device, CUcontext *context);
CUresult current_device(int *device);

/* Each evaluates its call only once what it needs is there. */
#define WITH_DRIVER(call) record(driver.cuInit(0) ?: (call))
#define WITH_DEVICE(device, call) record(check_device(device) ?: (call))
#define IN_CONTEXT(call) record(enter_context() ?: (call))

/* copies.c */

CUresult describe_copy(const cudaMemcpy3DParms *parms, CUDA_MEMCPY3D *copy);
CUresult restate_copy(const CUDA_MEMCPY3D *copy, cudaMemcpy3DParms *parms);
/* For a copy whose other side, if it is the host's, makes it of `host_kind`. */
CUresult locate_in_symbol(const void *symbol, size_t offset, size_t bytes, cudaMemcpyKind kind,
                          cudaMemcpyKind host_kind, void **place);

/* arrays.c */

CUresult format_to_driver(const cudaChannelFormatDesc *format, CUarray_format *element,
                          unsigned *channels);
cudaChannelFormatDesc format_from_driver(CUarray_format element, unsigned channels);
CUresult array_shape(cudaArray_const_t array, cudaExtent *extent, size_t *element_bytes);
