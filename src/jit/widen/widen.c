/* widen.c: the stages from a lifted kernel to an object, with the IR verified after each. */
#include "jit/widen/emit.h"
#include "jit/widen/simplify.h"
#include "jit/widen/target.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

/* LLVM's default pipelines would make vectors, memsets and switch tables. */
#define TIDY_FLOW                                                                                  \
    "simplifycfg<no-switch-to-lookup;no-forward-switch-cond;no-switch-range-to-icmp;keep-loops>"
#define COMBINE "instcombine<no-verify-fixpoint>"
#define REGULAR_LOOPS "lower-switch,fix-irreducible,loop-simplify,lcssa"

typedef struct {
    Kernel kernel;
    Target target;
    Diagnostic *diagnostic;
} Compilation;

typedef struct {
    const char *name;
    bool (*step)(Compilation *compilation);
    const char *passes; /* LLVM's, after the step */
} Stage;

static bool analyse(Compilation *c, bool across_warps) {
    arena_free(&c->kernel.arena);
    c->kernel = (Kernel){
        .options = c->kernel.options, .function = c->kernel.function, .across_warps = across_warps};
    if (!read_flow(&c->kernel, c->diagnostic)) return false;
    find_shapes(&c->kernel);
    return true;
}

static bool specialise(Compilation *c) {
    specialise_block_shape(c->kernel.function, c->kernel.options);
    narrow_addresses(c->kernel.function);
    return true;
}

static bool regularise(Compilation *c) {
    lay_out_local_memory(c->kernel.function);
    expand_overflow_checks(c->kernel.function);
    split_long_blocks(c->kernel.function);
    return true;
}

static bool rebase(Compilation *c) {
    if (!analyse(c, false)) return false;
    if (!c->kernel.options->no_shapes) rebase_indices(&c->kernel);
    return true;
}

static bool prefetch(Compilation *c) {
    if (!analyse(c, false)) return false;
    if (!c->kernel.options->checked) add_prefetches(&c->kernel);
    return true;
}

static bool has_divergent_barrier(const Kernel *kernel) {
    FOR_BLOCKS (block, kernel)
        FOR_VALUES (value, block)
            if (block->divergent && is_barrier(value)) return true;
    return false;
}

static bool widen(Compilation *c) {
    if (!analyse(c, true)) return false;
    const WidenOptions *options = c->kernel.options;
    bool in_step = !has_divergent_barrier(&c->kernel) && !options->no_shapes;
    if (!analyse(c, false)) return false;
    if (!options->checked) postpone_atomics(&c->kernel);
    cut_chapters(&c->kernel);
    place_stops(&c->kernel);
    if (in_step && c->kernel.chapter_count == 1) cut_phases(&c->kernel);
    emit_kernel(&c->kernel, &c->target);
    return true;
}

static const Stage STAGES[] = {
    {"promote", NULL, "sroa,early-cse,adce"},
    {"simplify", specialise,
     "early-cse," COMBINE "," TIDY_FLOW
     ",loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound>,early-cse," COMBINE
     "," TIDY_FLOW ",loop-mssa(licm),adce"},
    {"regularise", regularise, "early-cse,adce," REGULAR_LOOPS},
    {"rebase", rebase, "early-cse,adce," REGULAR_LOOPS},
    {"prefetch", prefetch, "early-cse,adce," REGULAR_LOOPS},
    {"widen", widen, NULL},
    {"clean", NULL,
     "always-inline,function(mem2reg,early-cse," TIDY_FLOW
     ",loop(loop-unroll-full),sccp,instsimplify,reassociate," TIDY_FLOW
     ",loop-mssa(licm),early-cse<memssa>,adce)"},
};

static bool run_passes(Compilation *c, LLVMModuleRef module, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, passes, c->target.machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!error) return true;
    char *message = LLVMGetErrorMessage(error);
    diagnose(c->diagnostic, "internal error: %s", message);
    LLVMDisposeErrorMessage(message);
    return false;
}

static bool verify(Compilation *c, LLVMModuleRef module, const Stage *stage) {
    char *message = NULL;
    bool broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &message);
    if (broken) diagnose(c->diagnostic, "internal error in stage '%s': %s", stage->name, message);
    LLVMDisposeMessage(message);
    return !broken;
}

static bool run_stage(Compilation *c, LLVMModuleRef module, const Stage *stage) {
    bool ok = !stage->step || (stage->step(c) && verify(c, module, stage));
    ok = ok && (!stage->passes || run_passes(c, module, stage->passes));
    const char *dump_after = c->kernel.options->dump_after;
    if (dump_after && !strcmp(dump_after, stage->name)) LLVMDumpModule(module);
    return ok;
}

LLVMMemoryBufferRef widen_kernel(LLVMValueRef kernel, const WidenOptions *options,
                                 Diagnostic *diagnostic) {
    Compilation c = {.kernel = {.options = options, .function = kernel}, .diagnostic = diagnostic};
    LLVMModuleRef module = LLVMGetGlobalParent(kernel);
    if (!target_open(&c.target, options->cpu, module, diagnostic)) return NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < sizeof STAGES / sizeof *STAGES; i++)
        ok = run_stage(&c, module, &STAGES[i]);
    LLVMMemoryBufferRef object = ok ? target_emit(&c.target, module, diagnostic) : NULL;
    arena_free(&c.kernel.arena);
    LLVMDisposeTargetMachine(c.target.machine);
    return object;
}
