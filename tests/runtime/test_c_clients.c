/* Both APIs from plain C, through the shims, with a kernel in hand-written PTX. */
#include <cuda.h>
#include <cuda_runtime.h>

#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define OK(call) assert_int_equal(call, 0)

enum { COUNT = 100 };

/* values[threadIdx.x] += amount */
static const char ptx[] =
    ".version 7.0\n.target sm_75\n.address_size 64\n"
    ".visible .entry add(.param .u64 values, .param .u32 amount) {\n"
    "  .reg .b32 %r<3>; .reg .b64 %a<2>;\n"
    "  ld.param.u64 %a0, [values]; ld.param.u32 %r0, [amount];\n"
    "  mov.u32 %r1, %tid.x; mad.wide.u32 %a1, %r1, 4, %a0;\n"
    "  ld.global.u32 %r2, [%a1]; add.u32 %r2, %r2, %r0; st.global.u32 [%a1], %r2;\n"
    "  ret;\n}\n";

static void calls_wait_for_init(void **state) {
    (void)state;
    int number = 0;
    assert_int_equal(cuDeviceGetCount(&number), CUDA_ERROR_NOT_INITIALIZED);
    OK(cuDriverGetVersion(&number));
    assert_int_equal(number, CUDA_VERSION);
    OK(cuInit(0));
    OK(cuDeviceGetCount(&number));
}

static void driver_runs_a_kernel(void **state) {
    (void)state;
    CUcontext context;
    CUmodule module;
    CUfunction function;
    CUdeviceptr values;
    unsigned amount = 7, back[COUNT];
    OK(cuCtxCreate(&context, CU_CTX_SCHED_YIELD, 0));
    OK(cuModuleLoadData(&module, ptx));
    OK(cuModuleGetFunction(&function, module, "add"));
    OK(cuMemAlloc(&values, sizeof back));
    OK(cuMemsetD32(values, 30, COUNT));
    OK(cuLaunchKernel(function, 1, 1, 1, COUNT - 1, 1, 1, 0, NULL, (void *[]){&values, &amount},
                      NULL));
    OK(cuMemcpyDtoH(back, values, sizeof back));
    assert_int_equal(back[COUNT - 2], 37);
    assert_int_equal(back[COUNT - 1], 30);
    OK(cuCtxDestroy(context));
}

static void runtime_runs_a_kernel(void **state) {
    (void)state;
    cudaLibrary_t library;
    cudaKernel_t kernel;
    unsigned *values, amount = 7;
    dim3 one = {1, 1, 1};
    OK(cudaLibraryLoadData(&library, ptx, NULL, NULL, 0, NULL, NULL, 0));
    OK(cudaLibraryGetKernel(&kernel, library, "add"));
    OK(cudaMallocManaged((void **)&values, sizeof *values, cudaMemAttachGlobal));
    *values = 30;

    /* Both forms of the calls that changed. */
    cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
    OK(cudaMemAdvise(values, sizeof *values, cudaMemAdviseSetAccessedBy, 0));
    OK(cudaMemAdvise(values, sizeof *values, cudaMemAdviseSetAccessedBy, device));
    OK(cudaMemPrefetchAsync(values, sizeof *values, 0, NULL));
    OK(cudaMemPrefetchAsync(values, sizeof *values, device, 0, NULL));

    void *arguments[] = {(void *)&values, &amount};
    OK(cudaLaunchKernel(kernel, one, one, arguments, 0, NULL));
    OK(cudaThreadSynchronize());
    assert_int_equal(*values, 37);
    OK(cudaLibraryUnload(library));
    assert_int_not_equal(cudaLaunchKernel(kernel, one, one, arguments, 0, NULL), cudaSuccess);
}

/* As a binding made from CUDA 11's header would call it: the parameters end after `extra`. */
static void old_symbols_take_old_structures(void **state) {
    (void)state;
    struct {
        CUfunction function;
        unsigned shape[7];
        void **params, **extra;
        const char *beyond[2];
    } old = {NULL, {1, 1, 1, 1, 1, 1, 0}, NULL, NULL, {"not a kernel", "not a context"}};
    CUresult (*add_node)(CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const void *) =
        dlsym(RTLD_DEFAULT, "cuGraphAddKernelNode");
    assert_non_null(add_node);

    CUmodule module;
    CUgraph graph;
    CUgraphNode node;
    CUgraphExec exec;
    CUdeviceptr value;
    unsigned amount = 7, back = 0;
    OK(cudaMalloc((void **)&value, sizeof back));
    OK(cuMemsetD32(value, 1, 1));
    OK(cuModuleLoadData(&module, ptx));
    OK(cuModuleGetFunction(&old.function, module, "add"));
    old.params = (void *[]){&value, &amount};
    OK(cuGraphCreate(&graph, 0));
    OK(add_node(&node, graph, NULL, 0, &old));
    OK(cuGraphInstantiate(&exec, graph, NULL, NULL, 0));
    OK(cuGraphLaunch(exec, NULL));
    OK(cuMemcpyDtoH(&back, value, sizeof back));
    assert_int_equal(back, 8);
}

static void plain_names_serve_where_the_signature_stayed(void **state) {
    (void)state;
    CUresult (*destroy)(CUstream) = dlsym(RTLD_DEFAULT, "cuStreamDestroy");
    CUresult (*narrow_copy)(unsigned, unsigned, unsigned, CUstream) =
        dlsym(RTLD_DEFAULT, "cuMemcpyDtoDAsync");
    assert_non_null(destroy);
    assert_non_null(narrow_copy);
    CUstream stream;
    OK(cudaStreamCreate(&stream));
    assert_int_equal(narrow_copy(0, 0, 0, stream), CUDA_ERROR_NOT_SUPPORTED);
    OK(destroy(stream));
    assert_int_not_equal(cuStreamQuery(stream), CUDA_SUCCESS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_wait_for_init),
        cmocka_unit_test(driver_runs_a_kernel),
        cmocka_unit_test(runtime_runs_a_kernel),
        cmocka_unit_test(old_symbols_take_old_structures),
        cmocka_unit_test(plain_names_serve_where_the_signature_stayed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
