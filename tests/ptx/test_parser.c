/* What a parsed module says, and how bad PTX is refused. */
#include "base/text.h"
#include "base/vec.h"
#include "ptx/module.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define HEADER ".version 8.5\n.target sm_90\n.address_size 64\n"
/* The body starts on line 5. */
#define KERNEL(body)                                                                               \
    HEADER ".entry k(.param .u32 n) { .reg .b32 %r<4>; .reg .b64 %rd; .reg .pred %p;\n" body "\n}"

static PtxModule *parse(const char *text) {
    Diagnostic diagnostic = {0};
    PtxModule *module = ptx_parse(text, strlen(text), &diagnostic);
    if (!module) fail_msg("%s", diagnostic.text);
    return module;
}

static void expect_refusal(const char *text, const char *message) {
    Diagnostic diagnostic = {0};
    assert_null(ptx_parse(text, strlen(text), &diagnostic));
    if (!strstr(diagnostic.text, message)) fail_msg("'%s' lacks '%s'", diagnostic.text, message);
}

static void parameters_and_bounds(void **state) {
    (void)state;
    PtxModule *module =
        parse(HEADER ".visible .entry k(.param .u8 a, .param .u64 .ptr.global.align 4 b,"
                     ".param .align 16 .b8 c[20], .param .u16 d) .maxntid 128, 2 {}");
    const PtxFunction *kernel = ptx_find_kernel(module, "k");
    const unsigned offsets[] = {0, 8, 16, 36};
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        assert_int_equal(kernel->params[i]->offset, offsets[i]);
    assert_int_equal(kernel->param_bytes, 38);
    assert_memory_equal(kernel->max_block_size, ((uint32_t[]){128, 2, 1}), 12);
    assert_int_equal(kernel->required_block_size[0], 0);
    assert_null(ptx_find_kernel(module, "other"));
    ptx_free(module);
}

static void initialisers(void **state) {
    (void)state;
    PtxModule *module =
        parse(HEADER ".func f() { ret; }\n"
                     ".global .s16 grid[3][2] = {{1}, {-2, 3 * (2 + 1)}};\n"
                     ".const .f32 reals[] = {0f3F800000, -0.5, 2};\n"
                     ".global .attribute(.managed) .u64 pointers[2] = {f, generic(reals)+4};\n"
                     ".global .u8 packed[2] = {7, 0xFF00(grid)};\n");
    const PtxVariable *grid = ptx_find_variable(module, "grid");
    assert_int_equal(grid->size, 12);
    assert_int_equal(grid->initial_size, 8);
    assert_memory_equal(grid->initial, ((int16_t[]){1, 0, -2, 9}), 8);
    const PtxVariable *reals = ptx_find_variable(module, "reals");
    assert_int_equal(reals->size, 12);
    assert_memory_equal(reals->initial, ((float[]){1, -0.5F, 2}), 12);

    const PtxVariable *pointers = ptx_find_variable(module, "pointers");
    assert_true(pointers->is_managed);
    assert_int_equal(pointers->initial[0], ptx_function_address(module->functions[0]));
    assert_int_equal(pointers->relocation_count, 1);
    assert_int_equal(pointers->relocations->offset, 8);
    assert_int_equal(pointers->relocations->addend, 4);
    assert_int_equal(pointers->relocations->variable, reals->index);
    const PtxRelocation *byte = ptx_find_variable(module, "packed")->relocations;
    assert_true(byte->offset == 1 && byte->first_byte == 1 && byte->size == 1);
    ptx_free(module);
}

static void shared_memory_follows_calls(void **state) {
    (void)state;
    PtxModule *module = parse(
        HEADER ".shared .b8 unused[999]; .shared .b8 odd[3]; .extern .shared .align 4 .b8 rest[];\n"
               ".func f() { .shared .u64 own; st.shared.u64 [own], 0; }\n"
               ".entry k() { st.shared.u8 [odd], 0; st.shared.u8 [rest], 0; call f; }\n"
               ".entry small() { st.shared.u8 [odd], 0; }");
    assert_int_equal(ptx_find_kernel(module, "small")->static_shared_bytes, 3);
    uint32_t offsets[4];
    assert_int_equal(ptx_place_shared(module, ptx_find_kernel(module, "k"), 0, offsets), 16);
    assert_memory_equal(offsets, ((uint32_t[]){PTX_UNPLACED, 0, 16, 8}), sizeof offsets);
    assert_int_equal(ptx_place_shared(module, ptx_find_kernel(module, "k"), 100, offsets), 320);
    assert_memory_equal(offsets, ((uint32_t[]){PTX_UNPLACED, 100, 320, 208}), sizeof offsets);
    ptx_free(module);
}

static void sites_of_a_file_as_users_save_it(void **state) {
    (void)state;
    PtxModule *module = parse("\xef\xbb\xbf// \xd6\xd0\xce\xc4\r\n.version 8.5\r\n.target sm_90\r\n"
                              ".address_size 64\r\n.entry k() {\r\n/* two\r\nlines */\r\n"
                              ".loc 2 14 3, function_name $L, inlined_at 1 2 3\r\nret;\r\n}\r\n"
                              ".file 2 \"/my files\" \"\\344\\270\\255.cu\"\r\n"
                              ".section .debug_str { $L: .b8 95, 0 }\r\n");
    assert_string_equal(module->sites[1].file, "/my files/\xe4\xb8\xad.cu");
    assert_int_equal(module->sites[1].line, 14);
    assert_int_equal(module->sites[1].ptx_line, 9);
    ptx_free(module);
}

static void refusals(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "PTX line 1: expected '.version', but the text ends"},
        {"\177ELF", "this is not PTX text"},
        {".version 3.0\n.target sm_20\n.address_size 32", "only '.address_size 64'"},
        {KERNEL(".loc 1 12 0\nwgmma.fence.sync.aligned;") "\n.file 1 \"a.cu\"",
         "PTX line 6 (a.cu:12): unsupported instruction 'wgmma.fence.sync.aligned'"},
        {KERNEL("add.sat.u32 %r0, %r1, 1;"), "line 5: unsupported instruction 'add.sat.u32'"},
        {KERNEL("cvt.rn.s32.f32 %r0, %r1;"), "unsupported instruction 'cvt.rn.s32.f32'"},
        {KERNEL("add.u32 %r0, %r1;"), "'add.u32' has too few operands"},
        {KERNEL("add.u32 %r0, %r1, 1, 2;"), "'add.u32' has too many operands"},
        {KERNEL("add.u32 %r0, %rd, 1;"), "operand 2 of 'add.u32' is a register of the wrong size"},
        {KERNEL("add.u32 1, %r1, 1;"), "operand 1 of 'add.u32' must be a register"},
        {KERNEL("setp.eq.u32 %p, %laneid, 0;"), "operand 2 of 'setp.eq.u32' is a special register"},
        {KERNEL("cvt.rn.f32.u32 %r0, %tid.x;"), "needs a mov first"},
        {KERNEL("add.f32 %r0, %r1, 1;"), "operand 3 of 'add.f32' is an integer"},
        {KERNEL(".reg .u32 u; ld.global.f32 u, [%rd];"), "must be floating-point"},
        {KERNEL(".reg .f32 f; add.s32 %r0, f, 1;"), "operand 2 of 'add.s32' is floating-point"},
        {KERNEL("st.global.u32 [%rd], 0f3F800000;"), "must be an integer"},
        {KERNEL("add.u32 %r4, %r1, 1;"), "undeclared or unsupported name '%r4'"},
        {KERNEL("{ .reg .b32 inner; }\nmov.b32 inner, 0;"), "line 6: undeclared"},
        {KERNEL("mov.u32 %r0, %clusterid.x;"), "unsupported name '%clusterid.x'"},
        {KERNEL("vadd4.u32.u32.u32 %r0, %r1.b0123, %r2, %r3;"), "operand selector '.b0123'"},
        {KERNEL("ld.global.u32 %r0, %rd;"), "must be an address in brackets"},
        {KERNEL("ld.global.v2.u32 {%r0, %r1, %r2}, [%rd];"), "must be a vector"},
        {KERNEL("ld.param.u64 %rd, [n];"), "reaches outside parameter 'n'"},
        {KERNEL("@%r0 ret;"), "a guard must be a .pred register"},
        {KERNEL("bra inner;\n{ inner: ret; }"), "line 5: undefined label 'inner'"},
        {KERNEL("twice: twice: ret;"), "'twice' is defined twice"},
        {KERNEL("mov.b32 %r0, 0f3F8;"), "malformed number '0f3F8'"},
        {KERNEL("mov.b32 %r0, 1 / 0;"), "divided by zero"},
        {KERNEL("/* ret;"), "line 5: this comment never ends"},
        {HEADER ".entry k() { ret;", "but the text ends"},
        {HEADER ".entry k() .reqnctapercluster 2 {}", "unsupported directive '.reqnctapercluster'"},
        {HEADER ".global .texref t;", "unsupported type or attribute '.texref'"},
        {HEADER ".global .u8 a[1] = {1, 2};", "too many elements"},
        {HEADER ".extern .func f();\n.entry k() { call f; }",
         "line 5: call of undefined function 'f'"},
        {HEADER ".extern .global .u8 v;\n.entry k() { st.global.u8 [v], 0; }",
         "undefined variable 'v'"},
        {HEADER ".func f(.param .b32 a) {}\n.entry k() { call f; }",
         "does not match its parameters"},
        {HEADER ".extern .func cudaLaunchDeviceV2(); .entry k() { call cudaLaunchDeviceV2; }",
         "launches from device code are not supported"},
        {HEADER ".const .b8 a[65537];", "constant memory past the limit of 65536 bytes"},
        {HEADER ".global .b8 a[1000000000][1000000000];", "larger than the limit of 1 TiB"},
        {HEADER ".global .b8 a[2][1100000000] = {{1}, {1}};", "initialisers are past the limit"},
        {HEADER ".entry k(.param .b8 a[32765]) {}", "larger than the limit of 32764 bytes"},
        {KERNEL(".local .b8 a[524289];"), "limit of 524288 bytes for local memory"},
        {KERNEL(".shared .b8 a[300000]; st.shared.u8 [a], 0;"), "bytes of static shared memory"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) expect_refusal(cases[i][0], cases[i][1]);
}

static void mixed_types_that_a_gpu_takes(void **state) {
    (void)state;
    ptx_free(parse(KERNEL(".reg .f32 f; .reg .f16x2 pair; .reg .u32 u;"
                          "cvt.u64.u32 %rd, %tid.x; mov.b64 %rd, {%tid.x, f}; and.b32 f, f, u;"
                          "ld.global.v2.u32 {f, %r0}, [%rd];"
                          "add.u32 u, pair, 1; set.eq.bf16x2.bf16x2 u, %r0, %r1;")));
}

static void deep_nesting(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {".entry k() ", "{"}, {".global .u8 a = ", "("}, {".global .u8 a = ", "-"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text text = {0};
        text_printf(&text, HEADER "%s", cases[i][0]);
        for (int depth = 0; depth < 100000; depth++) text_add(&text, cases[i][1]);
        expect_refusal(text_string(&text), "nesting is deeper than the limit of 128");
        text_free(&text);
    }
}

static void only_used_registers_count(void **state) {
    (void)state;
    ptx_free(parse(KERNEL(".reg .b32 %many<4000000000>; mov.b32 %many3999999999, 0;")));
    Text text = {0};
    text_add(&text, HEADER ".entry k() { .reg .v4 .b32 %v<300000>; .reg .b64 %rd;");
    for (int i = 0; i <= PTX_MAX_REGISTERS / 4; i++)
        text_printf(&text, "ld.v4.b32 %%v%d, [%%rd];", i);
    expect_refusal(text_string(&text), "limit of 1048576 registers");
    text_free(&text);
}

static void too_many_names(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {".func f", "();", "limit of 65536 functions"},
        {".shared .u8 s", ";", "limit of 65536 shared variables"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text text = {0};
        text_add(&text, HEADER);
        for (int n = 0; n <= 1 << 16; n++)
            text_printf(&text, "%s%d%s", cases[i][0], n, cases[i][1]);
        expect_refusal(text_string(&text), cases[i][2]);
        text_free(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(parameters_and_bounds),
                                       cmocka_unit_test(initialisers),
                                       cmocka_unit_test(shared_memory_follows_calls),
                                       cmocka_unit_test(sites_of_a_file_as_users_save_it),
                                       cmocka_unit_test(refusals),
                                       cmocka_unit_test(mixed_types_that_a_gpu_takes),
                                       cmocka_unit_test(deep_nesting),
                                       cmocka_unit_test(too_many_names),
                                       cmocka_unit_test(only_used_registers_count)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
