/* nvcc's spellings. */
#include "base/vec.h"
#include "cc/options.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static Options parsed(const char *line) {
    Words words = words_split(line, " ");
    Options options;
    Diagnostic diagnostic = {0};
    if (!options_parse(&words, &options, &diagnostic)) fail_msg("%s: %s", line, diagnostic.text);
    return options;
}

static const char *joined(Words words) {
    Text text = {0};
    for (size_t i = 0; i < words.count; i++) text_printf(&text, "[%s]", words.items[i]);
    return text_finish(&text);
}

static void values_follow_in_four_ways(void **state) {
    (void)state;
    static const char *const lines[] = {"-o x", "-o=x", "-ox", "--output-file x",
                                        "--output-file=x"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) assert_string_equal(parsed(lines[i]).output, "x");
    assert_true(parsed("--relocatable-device-code true").relocatable);
    assert_false(parsed("-dc -rdc=false").relocatable);
    assert_int_equal(parsed("-ptx -c").goal, GOAL_PTX);
    assert_string_equal(parsed("-O a.cu").host_optimisation, "1");
    assert_string_equal(joined(parsed("-t4 -t 2 -m 64 -Werror all-warnings a.cu").files), "[a.cu]");
}

static void architectures_are_clamped(void **state) {
    (void)state;
    static const struct {
        const char *line;
        unsigned arch;
    } cases[] = {{"-arch=sm_10", 75},
                 {"-arch compute_35 -code sm_35,sm_37", 75},
                 {"--gpu-architecture=sm_86", 86},
                 {"-arch=sm_88", 87},
                 {"-arch=sm_120f", 90},
                 {"-arch=all-major", 90},
                 {"-gencode arch=compute_89,code=sm_89 -gencode=arch=compute_60,code=sm_60", 89},
                 {"--generate-code 'code=\"sm_80,compute_80\",arch=compute_80'", 80}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(parsed(cases[i].line).arch, cases[i].arch);
    assert_true(parsed("-arch=sm_90a").arch_specific);
}

static void lists_split_as_nvcc_splits_them(void **state) {
    (void)state;
    assert_string_equal(joined(parsed("-DA=1,B -D 'F(x,y)=x' '-DS=\"a,b\"' '-DL=a\\,b'").macros),
                        "[-DA=1][-DB][-DF(x,y)=x][-DS=\"a,b\"][-DL=a,b]");
    assert_string_equal(joined(parsed("-Ia,b -isystem=c -I/usr/local/cuda-9.0/include").includes),
                        "[-I][a][-I][b][-isystem][c]");
    assert_string_equal(
        joined(parsed("-Xcompiler '-Wall -O2' -Xcompiler ',\"-g\",\"-pipe\"' -march=x").host_flags),
        "[-Wall][-O2][-g][-pipe][-march=x]");
    assert_string_equal(
        joined(parsed("-lm,dl -lineinfo a.o -Xlinker -z,now -Xcompiler -Wl,-z,defs").link_order),
        "[-lm][-ldl][a.o][-Wl,-z][-Wl,now][-Wl,-z,defs]");
    assert_string_equal(joined(parsed("-pipe -forward-unknown-to-host-compiler").host_flags),
                        "[-pipe]");
}

static void mistakes_are_named(void **state) {
    (void)state;
    static const struct {
        const char *line, *message;
    } cases[] = {{"-o", "-o needs a value"},
                 {"-arch=sm_x", "-arch does not take 'sm_x'"},
                 {"-arch=gfx90a", "-arch does not take 'gfx90a'"},
                 {"-gencode code=sm_75", "-gencode does not take"},
                 {"-std=c++18", "-std does not take 'c++18'"},
                 {"-rdc=maybe", "-rdc does not take 'maybe'"},
                 {"-c=1", "-c takes no value"},
                 {"-m32", "programs are 64-bit"},
                 {"-optix-ir", "OptiX"},
                 {"-optf /absent", "cannot read options file '/absent'"},
                 {"-", "unknown flag '-'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Words words = words_split(cases[i].line, " ");
        Options options;
        Diagnostic diagnostic = {0};
        assert_false(options_parse(&words, &options, &diagnostic));
        if (!strstr(diagnostic.text, cases[i].message))
            fail_msg("%s: %s", cases[i].line, diagnostic.text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_follow_in_four_ways), cmocka_unit_test(architectures_are_clamped),
        cmocka_unit_test(lists_split_as_nvcc_splits_them), cmocka_unit_test(mistakes_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
