#include "dispatch/nvidia.h"

#include "api/errors.h"
#include "api/exports.h"
#include "base/file.h"
#include "base/image.h"
#include "base/vec.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* The first that reads the PTX version that heddle-cc writes. */
enum { OLDEST_DRIVER = 12050 };

/* Where distributions, containers, WSL and NixOS keep the driver. */
static const char usual_folders[] =
    "/usr/local/nvidia/lib64:/usr/local/nvidia/lib:/usr/lib/wsl/lib:"
    "/usr/lib/" HEDDLE_MULTIARCH ":/usr/lib64:/usr/lib:/run/opengl-driver/lib";

static DriverTable nvidia;

/* Finding the library */

/* Asking the loader for the name alone would give Heddle's shim, which has the same one. */
static void *open_in(const char *folders) {
    while (folders && *folders) {
        int length = (int)strcspn(folders, ":");
        char path[PATH_MAX];
        bool fits =
            snprintf(path, sizeof path, "%.*s/libcuda.so.1", length, folders) < (int)sizeof path;
        void *library = length && fits ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
        if (library && !dlsym(library, EXPORT_PREFIX "cuInit")) return library;
        if (library) dlclose(library);
        folders += length + (folders[length] == ':');
    }
    return NULL;
}

static void read_table(void *library) {
#define ENTRY(name) nvidia.name = (__typeof__(name) *)dlsym(library, QUOTED(name));
#include "api/driver_entries.def"
    /* Drivers before 12.8 have only the first version, whose signature is the same. */
    if (!nvidia.cuEventElapsedTime)
        nvidia.cuEventElapsedTime =
            (__typeof__(cuEventElapsedTime) *)dlsym(library, "cuEventElapsedTime");
}

static bool has_capable_gpu(int capability, Diagnostic *why_not) {
    int version = 0, major = 0, minor = 0;
    if (!nvidia.cuDriverGetVersion || nvidia.cuDriverGetVersion(&version) != CUDA_SUCCESS)
        return diagnose(why_not, "the libcuda.so.1 that was found is no working driver");
    if (version < OLDEST_DRIVER)
        return diagnose(why_not, "NVIDIA's driver is for CUDA %d.%d, and %d.%d or later is needed",
                        version / 1000, version % 1000 / 10, OLDEST_DRIVER / 1000,
                        OLDEST_DRIVER % 1000 / 10);

    CUresult result = nvidia.cuInit(0);
    if (result == CUDA_SUCCESS)
        result =
            nvidia.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
    if (result == CUDA_SUCCESS)
        result =
            nvidia.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
    if (result != CUDA_SUCCESS) {
        const char *text = driver_error_text(result);
        return diagnose(why_not, "NVIDIA's driver did not start: %s",
                        text ? text : "unknown error");
    }
    if (major * 10 + minor < capability)
        return diagnose(why_not, "the program was built for sm_%d, and the GPU is sm_%d%d",
                        capability, major, minor);
    return true;
}

/* Loading code. NVIDIA's driver does not know Heddle's images, so it gets the PTX inside them. */

static const void *unwrap(const void *code, size_t size) {
    if (!code || !image_is(code, size)) return code;
    Image image;
    Diagnostic problem = {0};
    if (image_read(code, size, &image, &problem)) return image.ptx;
    complain("%s", problem.text);
    return ""; /* which the driver refuses as an invalid image */
}

/* The PTX of the image in a file, to be freed; NULL for any other file. */
static char *unwrap_file(const char *path) {
    size_t size = 0;
    char *bytes = path ? file_read(path, &size, NULL) : NULL;
    char *ptx = bytes && image_is(bytes, size) ? strdup(unwrap(bytes, size)) : NULL;
    free(bytes);
    return ptx;
}

static CUresult load_module_data(CUmodule *module, const void *code) {
    return nvidia.cuModuleLoadData(module, unwrap(code, IMAGE_SIZE_UNKNOWN));
}

static CUresult load_module_with_options(CUmodule *module, const void *code, unsigned count,
                                         CUjit_option *options, void **values) {
    return nvidia.cuModuleLoadDataEx(module, unwrap(code, IMAGE_SIZE_UNKNOWN), count, options,
                                     values);
}

static CUresult load_module_file(CUmodule *module, const char *path) {
    char *ptx = unwrap_file(path);
    CUresult result =
        ptx ? nvidia.cuModuleLoadData(module, ptx) : nvidia.cuModuleLoad(module, path);
    free(ptx);
    return result;
}

/* The driver accepts bad PTX here and fails later with a bare code, so only its log says why. That
 * is static, since a library keeps its options. */
static CUresult load_library_aloud(CUlibrary *library, const void *code, CUlibraryOption *options,
                                   void **values, unsigned count) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char log[1024];
    static CUjit_option jit_options[] = {CU_JIT_ERROR_LOG_BUFFER,
                                         CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    static void *jit_values[] = {log, NULL};
    pthread_mutex_lock(&lock);
    log[0] = '\0';
    jit_values[1] = (void *)sizeof log;
    CUresult result = nvidia.cuLibraryLoadData(library, code, jit_options, jit_values,
                                               COUNT_OF(jit_options), options, values, count);
    if (strstr(log, "error")) complain("NVIDIA's driver refuses the PTX: %s", log);
    pthread_mutex_unlock(&lock);
    return result;
}

static CUresult load_library_data(CUlibrary *library, const void *code, CUjit_option *jit_options,
                                  void **jit_values, unsigned jit_count, CUlibraryOption *options,
                                  void **values, unsigned count) {
    code = unwrap(code, IMAGE_SIZE_UNKNOWN);
    if (!jit_count) return load_library_aloud(library, code, options, values, count);
    return nvidia.cuLibraryLoadData(library, code, jit_options, jit_values, jit_count, options,
                                    values, count);
}

static CUresult load_library_file(CUlibrary *library, const char *path, CUjit_option *jit_options,
                                  void **jit_values, unsigned jit_count, CUlibraryOption *options,
                                  void **values, unsigned count) {
    char *ptx = unwrap_file(path);
    if (!ptx)
        return nvidia.cuLibraryLoadFromFile(library, path, jit_options, jit_values, jit_count,
                                            options, values, count);
    /* Without the options, one of which would promise that the text stays. */
    CUresult result =
        nvidia.cuLibraryLoadData(library, ptx, jit_options, jit_values, jit_count, NULL, NULL, 0);
    free(ptx);
    return result;
}

static CUresult link_data(CUlinkState state, CUjitInputType type, void *code, size_t size,
                          const char *name, unsigned count, CUjit_option *options, void **values) {
    char *ptx = (char *)unwrap(code, size);
    if (ptx == code)
        return nvidia.cuLinkAddData(state, type, code, size, name, count, options, values);
    return nvidia.cuLinkAddData(state, CU_JIT_INPUT_PTX, ptx, strlen(ptx) + 1, name, count, options,
                                values);
}

static CUresult link_file(CUlinkState state, CUjitInputType type, const char *path, unsigned count,
                          CUjit_option *options, void **values) {
    char *ptx = unwrap_file(path);
    if (!ptx) return nvidia.cuLinkAddFile(state, type, path, count, options, values);
    CUresult result = nvidia.cuLinkAddData(state, CU_JIT_INPUT_PTX, ptx, strlen(ptx) + 1, path,
                                           count, options, values);
    free(ptx);
    return result;
}

bool nvidia_start(DriverTable *table, int capability, Diagnostic *why_not) {
    void *library = open_in(secure_getenv("LD_LIBRARY_PATH"));
    if (!library) library = open_in(usual_folders);
    if (!library) return diagnose(why_not, "NVIDIA's driver (libcuda.so.1) was not found");

    /* The library stays open even if it is of no use, since it may have started threads. */
    read_table(library);
    if (!has_capable_gpu(capability, why_not)) return false;

    *table = nvidia;
#define WRAP(name, wrapper) table->name = nvidia.name ? (wrapper) : NULL
    WRAP(cuModuleLoad, load_module_file);
    WRAP(cuModuleLoadData, load_module_data);
    WRAP(cuModuleLoadFatBinary, load_module_data);
    WRAP(cuModuleLoadDataEx, load_module_with_options);
    WRAP(cuLibraryLoadData, load_library_data);
    WRAP(cuLibraryLoadFromFile, load_library_file);
    WRAP(cuLinkAddData, link_data);
    WRAP(cuLinkAddFile, link_file);
#undef WRAP
    return true;
}

CUresult nvidia_find(const char *name, void **function, int version, cuuint64_t flags,
                     CUdriverProcAddressQueryResult *status) {
    if (!nvidia.cuGetProcAddress) return CUDA_ERROR_NOT_SUPPORTED;
    return nvidia.cuGetProcAddress(name, function, version, flags, status);
}
