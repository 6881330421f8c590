// cuGetProcAddress gives the form that an entry point had in the version of CUDA that is asked for.
#include "show.h"

static void *found;

static int find(const char *name, int version, cuuint64_t flags = 0) {
    CUdriverProcAddressQueryResult status = CU_GET_PROC_ADDRESS_SUCCESS;
    return cuGetProcAddress(name, &found, version, flags, &status) * 10 + status;
}

int main() {
    int count;
    const char *text = "";
    SHOW(cuDeviceGetCount(&count));
    SHOW(cuGetErrorName(CUDA_ERROR_INVALID_CONTEXT, &text));
    puts(text);
    for (int error :
         {0, 1, 2, 3, 4, 100, 101, 200, 201, 202, 218, 400, 500, 600, 700, 719, 801, 916, 999}) {
        cuGetErrorString((CUresult)error, &text);
        printf("%d: %s\n", error, text);
    }
    SHOW(cuGetErrorString((CUresult)12345, &text));
    SHOW(text == nullptr);
    SHOW(cuInit(1));
    SHOW(find("cuInit", 13000));
    SHOW(((decltype(cuInit) *)found)(0));
    SHOW(find("cuNothing", 13000));
    SHOW(found == nullptr);
    SHOW(find("cuMemAlloc_v2", 13000));
    SHOW(find("cuMemAlloc", 99000));
    SHOW(find("cuMemAlloc", 13000, 8));

    CUcontext context;
    SHOW(find("cuCtxCreate", 11000));
    SHOW(((CUresult(*)(CUcontext *, unsigned, CUdevice))found)(&context, CU_CTX_SCHED_YIELD, 0));
    unsigned flags = 0;
    cuCtxGetFlags(&flags);
    SHOW(flags & CU_CTX_SCHED_MASK);

    unsigned long long own = 0, implicit = 1;
    cuStreamGetId(CU_STREAM_PER_THREAD, &own);
    SHOW(find("cuStreamGetId", 13000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM));
    SHOW(((decltype(cuStreamGetId) *)found)(nullptr, &implicit));
    SHOW(own == implicit);

    SHOW(cudaGetDriverEntryPointByVersion("cuNothing", &found, 12000, cudaEnableDefault));
    SHOW(found == nullptr);
}
