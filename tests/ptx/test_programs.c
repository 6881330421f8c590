/* Hand-written PTX, for what one instruction alone cannot show: calls, scopes, guards and faults.
 */
#include "base/text.h"
#include "base/vec.h"

#include <cuda.h>
#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

enum { WIDTH = 10, HEIGHT = 7, THREADS = WIDTH * HEIGHT };

/* The body finds its thread's number in %t, and leaves its result in %r. */
static CUresult run(const char *declarations, const char *body, uint32_t results[THREADS]) {
    Text ptx = {0};
    text_printf(&ptx,
                ".version 8.5\n.target sm_90\n.address_size 64\n%s\n"
                ".entry k(.param .u64 out) { .reg .b32 %%t, %%r, %%a, %%b; .reg .b64 %%rd, %%re;\n"
                ".reg .pred %%p; .reg .f32 %%f<3>; mov.u32 %%a, %%tid.x; mov.u32 %%b, %%tid.y;\n"
                "mad.lo.u32 %%t, %%b, %d, %%a; mov.b32 %%r, 0;\n%s\nld.param.u64 %%rd, [out];\n"
                "mad.wide.u32 %%rd, %%t, 4, %%rd; st.u32 [%%rd], %%r; }",
                declarations, WIDTH, body);
    CUcontext context;
    CUmodule module;
    CUfunction kernel;
    CUdeviceptr out;
    assert_int_equal(cuCtxCreate(&context, NULL, 0, 0), CUDA_SUCCESS);
    assert_int_equal(cuModuleLoadData(&module, text_string(&ptx)), CUDA_SUCCESS);
    assert_int_equal(cuModuleGetFunction(&kernel, module, "k"), CUDA_SUCCESS);
    assert_int_equal(cuMemAlloc(&out, THREADS * sizeof *results), CUDA_SUCCESS);
    CUresult result =
        cuLaunchKernel(kernel, 1, 1, 1, WIDTH, HEIGHT, 1, 24, NULL, (void *[]){&out}, NULL);
    if (!result) result = cuCtxSynchronize();
    if (!result) result = cuMemcpyDtoH(results, out, THREADS * sizeof *results);
    cuCtxDestroy(context);
    text_free(&ptx);
    return result;
}

/* `expected` is an expression of the thread's number t. */
#define EXPECT(declarations, body, expected)                                                       \
    do {                                                                                           \
        uint32_t results[THREADS] = {0};                                                           \
        assert_int_equal(run(declarations, body, results), CUDA_SUCCESS);                          \
        for (uint32_t t = 0; t < THREADS; t++) assert_int_equal(results[t], (uint32_t)(expected)); \
    } while (0)

static CUresult fault_of(const char *declarations, const char *body) {
    uint32_t results[THREADS];
    return run(declarations, body, results);
}

static void scopes_hide_registers_and_labels(void **state) {
    (void)state;
    EXPECT(
        "",
        "same: { .reg .b32 %t; mov.b32 %t, 5; bra same; mov.b32 %t, 6; same: add.u32 %r, %r, %t; }"
        "{ .reg .v2 .b32 pair; mov.b32 pair.x, %t; mov.b32 pair.y, 100; mov.b64 %rd, pair;"
        "  mov.b64 {%a, _}, %rd; mov.b64 {_, %b}, %rd; mad.lo.u32 %r, %a, %b, %r; }",
        100 * t + 5);
}

static void arrays_take_an_index(void **state) {
    (void)state;
    EXPECT(".global .u16 a[3] = {5, 6, 7};", "mov.u64 %rd, a[2]; ld.global.u16 %r, [%rd];", 7);
}

static void guards_keep_old_values(void **state) {
    (void)state;
    EXPECT(".global .u32 seven = 7;",
           "setp.lt.u32 %p, %t, 40; mov.b32 %a, 1000; @%p ld.global.u32 %a, [seven];"
           "add.cc.u32 %b, %t, 0; @!%p add.cc.u32 %b, %t, -1; addc.u32 %r, %a, %b;",
           t < 40 ? 7 + t : 1000 + t);
}

static void special_registers(void **state) {
    (void)state;
    EXPECT("", "mov.u32 %r, %laneid;", t % 32);
    EXPECT("",
           "mov.u32 %a, %lanemask_lt; mov.u32 %b, %lanemask_le; mad.lo.u32 %r, %a, 3, %b;"
           "mov.u32 %a, %lanemask_gt; mad.lo.u32 %r, %a, 5, %r; mov.u32 %a, %lanemask_ge;"
           "mad.lo.u32 %r, %a, 7, %r; mov.u32 %a, %lanemask_eq; mad.lo.u32 %r, %a, 100, %r;",
           (3 + 2 - 10 - 7 + 100) * (1U << t % 32) - 4);
    EXPECT("",
           "mov.u32 %a, %ntid.y; mov.u32 %b, %dynamic_smem_size; mad.lo.u32 %r, %a, WARP_SZ, %b;"
           "mov.u64 %rd, %clock64; mov.u64 %re, %clock64; setp.gt.u64 %p, %rd, %re; @%p trap;"
           "mov.u32 %a, %smid; mov.u32 %b, %nsmid; setp.ge.u32 %p, %a, %b; @%p trap;",
           HEIGHT * 32 + 24);
}

/* (1 + 2^-12)^2 - 1 keeps its last bit only if the product is not rounded. */
static void products_fuse_by_one_rule(void **state) {
    (void)state;
#define SQUARE(modifier) "mov.f32 %f0, 0f3F800800; mul" modifier ".f32 %f1, %f0, %f0;"
    EXPECT("", SQUARE("") "sub.f32 %r, %f1, 1.0;", 0x3a000400);
    EXPECT("", SQUARE("") "sub.f32 %r, 1.0, %f1;", 0xba000400);
    EXPECT("", SQUARE(".rn") "sub.f32 %r, %f1, 1.0;", 0x3a000000);
    EXPECT("", SQUARE("") "sub.f32 %r, %f1, %f1;", 0);
}

static uint32_t fibonacci(uint32_t n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static void recursion_keeps_registers_and_reconverges(void **state) {
    (void)state;
    const char *functions =
        ".func (.reg .b32 r) fib(.reg .b32 n) { .reg .b32 m, a; .reg .b64 wide; .reg .pred p;"
        "  mov.b32 r, n; setp.lt.u32 p, n, 2; @p ret; cvt.u64.u32 wide, n;"
        "  sub.u32 m, n, 1; call (a), fib, (m); cvt.u32.u64 m, wide; sub.u32 m, m, 2;"
        "  @!p call (r), fib, (m); add.u32 r, r, a; }";
    EXPECT(functions,
           "rem.u32 %a, %t, 11; call (%r), fib, (%a); call (%b), fib, (7); add.u32 %r, %r, %b;",
           fibonacci(t % 11) + 13);
    EXPECT(functions, "rem.u32 %a, %t, 11; call (%r), fib, (%a); activemask.b32 %r;",
           t < 64 ? ~0U : 0x3f);
}

/* Each level has a local array, a structure by value and a callee with an array of its own. */
static void mutual_recursion_through_pointers(void **state) {
    (void)state;
    EXPECT(".func (.param .b32 r) even(.param .align 4 .b8 s[8]);"
           ".func (.reg .b32 r) via_memory(.reg .b32 x) { .local .b32 cell[2]; .reg .b64 at;"
           "  cvta.local.u64 at, cell; st.b32 [at + 4], x; ld.local.b32 r, [cell + 4]; }"
           ".func (.param .b32 r) odd(.param .align 4 .b8 s[8]) { .local .b32 kept; .reg .b32 n, v;"
           "  .reg .b64 at; mov.u64 at, s; ld.local.b32 n, [at]; st.local.b32 [kept], n;"
           "  call (n), via_memory, (n); sub.u32 n, n, 1; ld.param.b32 v, [s + 4];"
           "  { .param .align 4 .b8 next[8]; .param .b32 back; st.param.b32 [next], n;"
           "    st.param.b32 [next + 4], v; call (back), even, (next); ld.param.b32 v, [back]; }"
           "  ld.local.b32 n, [kept]; add.u32 v, v, n; st.param.b32 [r], v; }"
           ".global .u64 table[1] = {odd};"
           ".func (.param .b32 r) even(.param .align 4 .b8 s[8]) { .reg .b32 n, v; .reg .b64 f;"
           "  .reg .pred p; ld.param.b32 n, [s]; ld.param.b32 v, [s + 4]; setp.eq.u32 p, n, 0;"
           "  @p bra done; ld.global.u64 f, [table];"
           "  { .param .align 4 .b8 next[8]; .param .b32 back; st.param.b32 [next], n;"
           "    st.param.b32 [next + 4], v; like: .callprototype (.param .b32 _) _ (.param .align "
           "4 .b8 _[8]);"
           "    call (back), f, (next), like; ld.param.b32 v, [back]; }"
           "  done: st.param.b32 [r], v; }",
           "{ .param .align 4 .b8 s[8]; .param .b32 back; rem.u32 %a, %t, 5; st.param.b32 [s], %a;"
           "  st.param.b32 [s + 4], %t; call (back), even, (s); ld.param.b32 %r, [back]; }",
           t + t % 5 * (t % 5 + 1) / 2);
}

/* Inlined, this would be 2^40 copies. A thread takes one call of each pair. */
static void doubling_calls_are_not_inlined(void **state) {
    (void)state;
    enum { LEVELS = 40 };
    Text functions = {0};
    text_add(&functions, ".func (.reg .b32 r) f0(.reg .b32 x) { mov.b32 r, 0; }");
    for (int i = 1; i <= LEVELS; i++)
        text_printf(&functions,
                    ".func (.reg .b32 r) f%d(.reg .b32 x) { .reg .b32 y; .reg .pred p;"
                    "  and.b32 y, x, 1; setp.eq.u32 p, y, 0; shr.u32 x, x, 1; @p bra other;"
                    "  call (r), f%d, (x); add.u32 r, r, y; ret; other: call (r), f%d, (x); }",
                    i, i - 1, i - 1);
    EXPECT(text_string(&functions), "call (%r), f40, (%t); add.u32 %r, %r, %t;",
           __builtin_popcount(t) + t);
    text_free(&functions);
}

static void faults_end_the_launch(void **state) {
    (void)state;
    assert_int_equal(fault_of("", "setp.eq.u32 %p, %t, 69; @%p trap;"), CUDA_ERROR_LAUNCH_FAILED);
    assert_int_equal(fault_of("", "brkpt;"), CUDA_ERROR_LAUNCH_FAILED);
    assert_int_equal(fault_of(".func f() { call f; }", "call f;"), CUDA_ERROR_ILLEGAL_ADDRESS);
    assert_int_equal(fault_of("", "mov.u64 %rd, 0; like: .callprototype _ (); call %rd, like;"),
                     CUDA_ERROR_LAUNCH_FAILED);
    assert_int_equal(fault_of(".global .align 8 .b8 v[16];", "ld.global.v2.u32 {%r, %a}, [v + 4];"),
                     CUDA_ERROR_MISALIGNED_ADDRESS);
}

static void kernels_past_a_limit_are_refused(void **state) {
    (void)state;
    Text chain = {0};
    text_add(&chain, ".func f0() {}");
    for (int i = 1; i <= 1000; i++) text_printf(&chain, ".func f%d() { call f%d; }", i, i - 1);
    assert_int_equal(fault_of(text_string(&chain), "call f999;"), CUDA_SUCCESS);
    assert_int_equal(fault_of(text_string(&chain), "call f1000;"), CUDA_ERROR_INVALID_PTX);
    text_free(&chain);
    assert_int_equal(
        fault_of(".func f() { .local .b8 a[300000]; }", ".local .b8 b[300000]; call f;"),
        CUDA_ERROR_INVALID_PTX);
}

int main(void) {
    if (cuInit(0)) return 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(scopes_hide_registers_and_labels),
                                       cmocka_unit_test(arrays_take_an_index),
                                       cmocka_unit_test(guards_keep_old_values),
                                       cmocka_unit_test(special_registers),
                                       cmocka_unit_test(products_fuse_by_one_rule),
                                       cmocka_unit_test(recursion_keeps_registers_and_reconverges),
                                       cmocka_unit_test(mutual_recursion_through_pointers),
                                       cmocka_unit_test(doubling_calls_are_not_inlined),
                                       cmocka_unit_test(faults_end_the_launch),
                                       cmocka_unit_test(kernels_past_a_limit_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
