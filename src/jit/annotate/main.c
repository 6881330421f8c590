/* heddle-annotate IN.ll OUT.ll: prepares a program's device code for the checker.
 *
 * The optimiser deletes racy accesses and invents others, so this only inlines and turns variables
 * into values. Around that it writes down what would be lost: the user's own line for each
 * instruction, the bounds of local arrays, the alignment of types, and which variables are set. */
#include "jit/annotate/annotate.h"

#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>

#define PROMOTE "function(sroa<preserve-cfg>)"

/* Far above LLVM's usual, since PTX cannot say from which line a function was called. */
#define INLINE_THRESHOLD "-inline-threshold=5000"

static void move_to_own_line(const Annotator *a, Value instruction) {
    (void)a;
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    while (location && !is_own_location(location)) location = LLVMDILocationGetInlinedAt(location);
    if (location) LLVMInstructionSetDebugLoc(instruction, location);
}

static void allow_inlining(LLVMModuleRef module) {
    unsigned no_inline = attribute_kind("noinline");
    unsigned as_written = attribute_kind("optnone");
    for (Value function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, as_written);
        LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, no_inline);
    }
}

static void apply(const Annotator *a, void (*step)(const Annotator *, Value instruction)) {
    for (Value function = LLVMGetFirstFunction(a->module); function;
         function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block))
            for (Value at = LLVMGetFirstInstruction(block), next; at; at = next) {
                next = LLVMGetNextInstruction(at);
                step(a, at);
            }
}

static int fail(const char *file, const char *message) {
    fprintf(stderr, "heddle-annotate: %s: %s\n", file, message);
    return EXIT_FAILURE;
}

static void run_passes(const Annotator *a, const char *passes) {
    LLVMErrorRef error = LLVMRunPasses(a->module, passes, NULL, LLVMCreatePassBuilderOptions());
    if (error) exit(fail(passes, LLVMGetErrorMessage(error)));
}

int main(int count, char **words) {
    if (count != 3) return fail("usage", "heddle-annotate IN.ll OUT.ll");
    LLVMParseCommandLineOptions(2, (const char *[]){words[0], INLINE_THRESHOLD}, NULL);
    LLVMMemoryBufferRef ir;
    char *message = NULL;
    Annotator a = {.builder = LLVMCreateBuilder(), .i64 = LLVMInt64Type()};
    if (LLVMCreateMemoryBufferWithContentsOfFile(words[1], &ir, &message))
        return fail(words[1], message);
    if (LLVMParseIRInContext(LLVMGetGlobalContext(), ir, &a.module, &message))
        return fail(words[1], message);
    a.layout = LLVMGetModuleDataLayout(a.module);

    apply(&a, restore_alignment);
    apply(&a, mark_printed);
    apply(&a, mark_index);
    apply(&a, pin_variable);
    allow_inlining(a.module);
    run_passes(&a, "always-inline,cgscc(inline," PROMOTE "),globaldce");
    apply(&a, follow_variable);
    run_passes(&a, PROMOTE ",globaldce");
    apply(&a, drop_settled_mark);
    apply(&a, mark_accesses);
    apply(&a, move_to_own_line);
    return LLVMPrintModuleToFile(a.module, words[2], &message) ? fail(words[2], message) : 0;
}
