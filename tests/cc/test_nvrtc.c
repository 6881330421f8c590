#include <cuda.h>
#include <nvrtc.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define OK(call) assert_int_equal(call, 0)

static nvrtcProgram program_of(const char *source) {
    const char *header = "#define BASE 40", *header_name = "parts/base.h";
    nvrtcProgram program;
    OK(nvrtcCreateProgram(&program, source, "kernel.cu", 1, &header, &header_name));
    return program;
}

/* Runs a kernel that takes a pointer to an int, and returns that int. */
static int result_of(nvrtcProgram program, const char *kernel) {
    size_t size;
    OK(nvrtcGetPTXSize(program, &size));
    char *ptx = test_malloc(size);
    OK(nvrtcGetPTX(program, ptx));
    assert_int_equal(strlen(ptx) + 1, size);

    CUcontext context;
    CUmodule module;
    CUfunction function;
    CUdeviceptr place;
    int result = 0;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
    OK(cuModuleLoadData(&module, ptx));
    OK(cuModuleGetFunction(&function, module, kernel));
    OK(cuMemAlloc(&place, sizeof result));
    OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&place}, NULL));
    OK(cuMemcpyDtoH(&result, place, sizeof result));
    test_free(ptx);
    return result;
}

static void templates_are_found_by_expression(void **state) {
    (void)state;
    nvrtcProgram program =
        program_of("#include <parts/base.h>\n"
                   "namespace n { __constant__ int step = STEP; }\n"
                   "template <int N> __global__ void fill(int *p) { *p = BASE + N * n::step; }");
    const char *options[] = {"--gpu-architecture=sm_90", "-D STEP=2", "--minimal"}, *name;
    OK(nvrtcAddNameExpression(program, "fill<3>"));
    OK(nvrtcAddNameExpression(program, "&n::step"));
    assert_int_equal(nvrtcGetLoweredName(program, "fill<3>", &name),
                     NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
    OK(nvrtcCompileProgram(program, 3, options));
    OK(nvrtcGetLoweredName(program, "&n::step", &name));
    assert_string_equal(name, "_ZN1n4stepE");
    OK(nvrtcGetLoweredName(program, "fill<3>", &name));
    assert_int_equal(result_of(program, name), 46);
    OK(nvrtcDestroyProgram(&program));
}

static void programs_may_ignore_the_host(void **state) {
    (void)state;
    nvrtcProgram program = program_of("typedef long long int64_t;\n"
                                      "int width() { return sizeof(int64_t); }\n"
                                      "extern \"C\" __global__ void k(int *p) { *p = width(); }");
    signal(SIGCHLD, SIG_IGN);
    OK(nvrtcCompileProgram(program, 1, &(const char *){"-default-device"}));
    signal(SIGCHLD, SIG_DFL);
    assert_int_equal(result_of(program, "k"), 8);
    OK(nvrtcDestroyProgram(&program));
}

static void failures_have_codes_and_a_log(void **state) {
    (void)state;
    nvrtcProgram program = program_of("\n__global__ void k() { absent(); }"), stale = program;
    assert_int_equal(nvrtcCompileProgram(program, 1, &(const char *){"--absent"}),
                     NVRTC_ERROR_INVALID_OPTION);
    assert_int_equal(nvrtcCompileProgram(program, 0, NULL), NVRTC_ERROR_COMPILATION);
    size_t size;
    OK(nvrtcGetProgramLogSize(program, &size));
    char *log = test_malloc(size);
    OK(nvrtcGetProgramLog(program, log));
    const char expected[] = "kernel.cu:2:23: error: use of undeclared identifier 'absent'";
    assert_memory_equal(log, expected, strlen(expected));
    test_free(log);

    OK(nvrtcDestroyProgram(&program));
    assert_int_equal(nvrtcCompileProgram(stale, 0, NULL), NVRTC_ERROR_INVALID_PROGRAM);
    assert_int_equal(nvrtcDestroyProgram(&stale), NVRTC_ERROR_INVALID_PROGRAM);
    assert_string_equal(nvrtcGetErrorString(NVRTC_ERROR_COMPILATION), "NVRTC_ERROR_COMPILATION");
}

/* What a binding asks before it picks its flags and its kind of output. */
static void architectures_and_cubins(void **state) {
    (void)state;
    int major, minor, count, architectures[32];
    OK(nvrtcVersion(&major, &minor));
    assert_int_equal(1000 * major + 10 * minor, CUDA_VERSION);
    OK(nvrtcGetNumSupportedArchs(&count));
    assert_in_range(count, 2, 32);
    OK(nvrtcGetSupportedArchs(architectures));
    assert_int_equal(architectures[0], 75);
    assert_int_equal(architectures[count - 1], 90);

    nvrtcProgram program = program_of("extern \"C\" __global__ void k() {}");
    OK(nvrtcCompileProgram(program, 1, &(const char *){"-arch=sm_90"}));
    size_t size;
    OK(nvrtcGetCUBINSize(program, &size));
    char *cubin = test_malloc(size);
    OK(nvrtcGetCUBIN(program, cubin));
    CUmodule module;
    CUfunction function;
    OK(cuModuleLoadData(&module, cubin));
    OK(cuModuleGetFunction(&function, module, "k"));
    test_free(cubin);
    OK(nvrtcDestroyProgram(&program));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(templates_are_found_by_expression),
                                       cmocka_unit_test(programs_may_ignore_the_host),
                                       cmocka_unit_test(failures_have_codes_and_a_log),
                                       cmocka_unit_test(architectures_and_cubins)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
