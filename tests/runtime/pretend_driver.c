/* Stands where NVIDIA's libcuda.so.1 would, with just enough for the choice of device. The
 * environment says what it has. It accepts PTX text, and runs nothing. */
#include <cuda.h>
#include <stdio.h>
#include <string.h>

static int setting(const char *name, int usual) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : usual;
}

CUresult cuInit(unsigned flags) {
    return flags ? CUDA_ERROR_INVALID_VALUE : setting("PRETEND_INIT", CUDA_SUCCESS);
}

CUresult cuDriverGetVersion(int *version) {
    *version = setting("PRETEND_VERSION", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    int capability = setting("PRETEND_CAPABILITY", 90);
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? capability / 10
                                                                       : capability % 10;
    return device ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int capacity, CUdevice device) {
    snprintf(name, capacity, "pretend GPU %d", device);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    *module = NULL;
    return strstr(image, ".entry") ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

/* Like NVIDIA's, it tells of bad PTX in the log alone. */
CUresult cuLibraryLoadData(CUlibrary *library, const void *code, CUjit_option *jit_options,
                           void **jit_values, unsigned jit_count, CUlibraryOption *options,
                           void **values, unsigned count) {
    (void)options, (void)values, (void)count;
    *library = NULL;
    if (jit_count == 2 && jit_options[0] == CU_JIT_ERROR_LOG_BUFFER && !strstr(code, ".entry"))
        snprintf(jit_values[0], (size_t)jit_values[1], "line 1; error: no entry");
    return CUDA_SUCCESS;
}
