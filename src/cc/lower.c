#include "cc/lower.h"

#include "cc/constant_tables.h"
#include "cc/ir_text.h"
#include "cc/shared_products.h"
#include "cc/source_text.h"
#include "cc/wide_copies.h"

#include <string.h>

#define ONLY_OPTIMISE "-emit-llvm"
#define ONLY_GENERATE "-disable-llvm-passes"

DeviceTarget device_target(const Options *options) {
    return (DeviceTarget){.arch = (uint16_t)options->arch,
                          .arch_specific = options->arch_specific,
                          .checked = options->check,
                          .optimised = !options->check &&
                                       (!options->debug_device || options->device_optimised),
                          .precise_division = options->precise_division,
                          .precise_root = options->precise_root,
                          .fuse_multiply_add = options->fuse_multiply_add};
}

const char *processor_of(DeviceTarget target) {
    return format("sm_%u%s", target.arch, target.arch_specific ? "a" : "");
}

/* Kernels and the variables that the host can reach, a line each. */
static const char *entry_points(const char *ir) {
    Text names = {0};
    Words lines = ir_lines(ir);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        bool is_kernel = line[0] == '!' && strstr(line, ", !\"kernel\", i32 1");
        bool is_variable = line[0] == '@' && strstr(line, " externally_initialized ");
        const char *name = strchr(line, '@');
        if (name && (is_kernel || is_variable)) text_printf(&names, "%s\n", name_at(name + 1));
    }
    return text_finish(&names);
}

/* Returns the file of what is left; NULL after an error. */
static const char *drop_unreached(Build *build, const char *ir_file) {
    const char *list = build_temporary(build, ir_file, ".txt");
    const char *left = build_temporary(build, ir_file, ".ll");
    const char *ir = build_read(ir_file, NULL), *names = ir ? entry_points(ir) : NULL;
    Words command = {0};
    WORDS_ADD(&command, llvm_tool("opt"), "-passes=internalize,globaldce",
              format("-internalize-public-api-file=%s", list), "-S", ir_file, "-o", left);
    return ir && build_write(list, names, strlen(names)) && tool_run(build, &command) ? left : NULL;
}

static void add_code_generator_flags(Words *command, DeviceTarget target) {
    Words flags = {0};
    /* There is no library to divide and convert 128-bit integers. */
    WORDS_ADD(&flags, "-expand-div-rem-bits=64", "-expand-fp-convert-bits=64");
    /* Accesses merged from two branches would take their address by lane: a gather on the CPU. */
    WORDS_ADD(&flags, "-sink-common-insts=false");
    if (!target.precise_division) WORDS_ADD(&flags, "-nvptx-prec-divf32=0");
    if (!target.precise_root) WORDS_ADD(&flags, "-nvptx-prec-sqrtf32=0");
    bool fuses = target.fuse_multiply_add && !target.checked;
    WORDS_ADD(&flags, fuses ? "-nvptx-fma-level=2" : "-nvptx-fma-level=0");
    for (size_t i = 0; i < flags.count; i++) WORDS_ADD(command, "-mllvm", flags.items[i]);
}

/* Returns the file with the checker's hooks; NULL after an error. */
static const char *annotate(Build *build, const char *ir_file) {
    const char *annotated = build_temporary(build, ir_file, ".ll");
    Words command = {0};
    WORDS_ADD(&command, in_toolkit(ANNOTATOR), ir_file, annotated);
    const char *ir = tool_run(build, &command) ? build_read(annotated, NULL) : NULL;
    if (!ir) return NULL;
    ir = shared_products_round(ir);
    return build_write(annotated, ir, strlen(ir)) ? annotated : NULL;
}

/* The CPU device gives such a module's kernels their source lines. `.target debug` would say the
 * same, but NVIDIA's driver then wants all of DWARF. */
static bool mark_for_debugging(const char *ptx_file) {
    const char *ptx = build_read(ptx_file, NULL);
    if (!ptx) return false;
    ptx = format("%s\n.section .debug_info { }\n", ptx);
    return build_write(ptx_file, ptx, strlen(ptx));
}

/* LLVM counts a matrix instruction as one, and would obey `#pragma unroll` on a whole product's
 * loop. nvcc does not, and either device then takes most of a minute to compile the kernel. */
static void limit_unrolling(Words *command, const char *ir) {
    if (strstr(ir, "@llvm.nvvm.wmma."))
        WORDS_ADD(command, "-mllvm", "-pragma-unroll-threshold=4096");
}

/* For the module whose unoptimised IR this is. */
static Words back_end_command(DeviceTarget target, const char *ir) {
    Words command = {0};
    WORDS_ADD(&command, llvm_tool("clang"), "-cc1", "-triple", "nvptx64-nvidia-cuda", "-target-cpu",
              processor_of(target), "-target-feature", PTX_VERSION, "-no-integrated-as",
              "-fno-verbose-asm", "-fno-dwarf-directory-asm", "-mframe-pointer=all", "-w");
    if (target.optimised)
        WORDS_ADD(&command, "-O3", "-vectorize-loops", "-vectorize-slp");
    else
        WORDS_ADD(&command, target.checked ? "-O0" : "-O1");
    add_code_generator_flags(&command, target);
    limit_unrolling(&command, ir);
    return command;
}

/* `step` is ONLY_OPTIMISE, ONLY_GENERATE, or NULL for both. */
static bool run_back_end(Build *build, const Words *back_end, const char *step, const char *input,
                         const char *output) {
    Words command = {0};
    words_extend(&command, back_end);
    if (!step || strcmp(step, ONLY_OPTIMISE) != 0) WORDS_ADD(&command, "-S");
    if (step) WORDS_ADD(&command, step);
    WORDS_ADD(&command, "-x", "ir", input, "-o", output);
    return tool_run(build, &command);
}

/* LLVM sees a shared array's alignment only once it knows which pointers lead there. */
static bool infer_alignment(Build *build, const char *ir_file) {
    Words command = {0};
    WORDS_ADD(&command, llvm_tool("opt"), "-passes=infer-address-spaces,infer-alignment", ir_file,
              "-o", ir_file);
    return tool_run(build, &command);
}

/* For what must be changed between the two steps. */
static bool optimise_then_generate(Build *build, const Words *back_end, bool widens,
                                   const char *ir_file, const char *ptx_file) {
    const char *ir = NULL, *optimised = build_temporary(build, ir_file, ".ll");
    if (!run_back_end(build, back_end, ONLY_OPTIMISE, ir_file, optimised) ||
        !(ir = build_read(optimised, NULL)))
        return false;
    ir = shared_products_round(widens ? wide_copies_vectorise(ir) : ir);
    return build_write(optimised, ir, strlen(ir)) &&
           (!widens || !strstr(ir, " addrspace(3) ") || infer_alignment(build, optimised)) &&
           run_back_end(build, back_end, ONLY_GENERATE, optimised, ptx_file);
}

bool device_lower(Build *build, DeviceTarget target, const char *ir_file, const char *ptx_file) {
    if (target.has_host_code && !(ir_file = drop_unreached(build, ir_file))) return false;
    const char *given = build_read(ir_file, NULL);
    if (!given) return false;
    bool widens = target.optimised && has_wide_copies(given);
    const char *ir = constant_tables_move(widens ? wide_copies_align(given) : given);
    if (ir != given && !build_write(ir_file, ir, strlen(ir))) return false;
    Words back_end = back_end_command(target, ir);
    /* The optimiser would delete racy accesses, and invent others. */
    if (target.checked)
        return (ir_file = annotate(build, ir_file)) &&
               run_back_end(build, &back_end, ONLY_GENERATE, ir_file, ptx_file);
    bool generated = widens || has_fusable_products(ir)
                         ? optimise_then_generate(build, &back_end, widens, ir_file, ptx_file)
                         : run_back_end(build, &back_end, NULL, ir_file, ptx_file);
    return generated && (target.optimised || mark_for_debugging(ptx_file));
}
