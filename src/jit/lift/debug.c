/* Source lines for debuggers, from the .loc directives of PTX made for debugging. */
#include "base/demangle.h"
#include "jit/lift/lifter.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMMetadataRef describe_file(Lifter *l, const char *path) {
    return LLVMDIBuilderCreateFile(l->debug, path, strlen(path), "", 0);
}

static void add_flag(Lifter *l, const char *name, unsigned value) {
    LLVMAddModuleFlag(l->target, LLVMModuleFlagBehaviorWarning, name, strlen(name),
                      LLVMValueAsMetadata(LLVMConstInt(l->i32, value, false)));
}

void start_debug_info(Lifter *l) {
    const PtxSite *first = &l->module->sites[l->kernel->body->instructions[0].site];
    if (!l->module->is_debug) return;
    add_flag(l, "Debug Info Version", LLVMDebugMetadataVersion());
    add_flag(l, "Dwarf Version", 4);
    l->debug = LLVMCreateDIBuilder(l->target);
    LLVMMetadataRef file = describe_file(l, first->file ? first->file : l->kernel->name);
    LLVMDIBuilderCreateCompileUnit(l->debug, LLVMDWARFSourceLanguageC_plus_plus, file, "Heddle",
                                   strlen("Heddle"), true, "", 0, 0, "", 0, LLVMDWARFEmissionFull,
                                   0, false, false, "", 0, "", 0);
    LLVMMetadataRef type =
        LLVMDIBuilderCreateSubroutineType(l->debug, file, NULL, 0, LLVMDIFlagZero);
    size_t length = strlen(l->kernel->name);
    ReadableName name = readable_name(l->kernel->name);
    l->subprogram = LLVMDIBuilderCreateFunction(l->debug, file, name.text, strlen(name.text),
                                                l->kernel->name, length, file, first->line, type,
                                                false, true, first->line, LLVMDIFlagZero, true);
    LLVMSetSubprogram(l->function, l->subprogram);
}

static LLVMMetadataRef scope_of(Lifter *l, const char *file) {
    if (!file) return l->subprogram;
    LLVMMetadataRef scope = map_get(&l->debug_scopes, (uintptr_t)file);
    if (scope) return scope;
    scope = LLVMDIBuilderCreateLexicalBlockFile(l->debug, l->subprogram, describe_file(l, file), 0);
    need_memory(l, map_put(&l->debug_scopes, (uintptr_t)file, scope));
    return scope;
}

void set_debug_location(Lifter *l, const PtxSite *site) {
    if (!l->debug) return;
    LLVMSetCurrentDebugLocation2(
        l->builder, LLVMDIBuilderCreateDebugLocation(l->context, site->line, site->column,
                                                     scope_of(l, site->file), NULL));
}

void finish_debug_info(Lifter *l) {
    if (!l->debug) return;
    LLVMDIBuilderFinalize(l->debug);
    LLVMDisposeDIBuilder(l->debug);
    map_free(&l->debug_scopes);
}
