/* What the steps of heddle-annotate share. */
#pragma once

#include "jit/services.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <stdbool.h>
#include <stddef.h>

enum { WIDEST_ACCESS = 16 };

typedef LLVMValueRef Value;

typedef struct {
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMTypeRef i64;
} Annotator;

/* The MarkArgument. What is left out is 0. */
typedef struct {
    Value is_bad, value;
    uint64_t size, limit;
} Mark;

static inline Value number(const Annotator *a, uint64_t value) {
    return LLVMConstInt(a->i64, value, false);
}

#define FOR_USES(use, value)                                                                       \
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; (use) = LLVMGetNextUse(use))

/* ---- code.c ---- */

/* Whether it is in one of the program's own files. The location may be NULL. */
bool is_own_location(LLVMMetadataRef location);
/* What is built next goes before the instruction, on its line. */
void build_before(const Annotator *a, Value instruction);
void mark(const Annotator *a, CheckMark kind, Mark details);
LLVMOpcode opcode_of(Value value);
unsigned attribute_kind(const char *name);
bool is_call_of(Value instruction, const char *name_start);
/* The operand that is the address of a load or store. */
Value pointer_of(Value access);
uint64_t size_of_access(const Annotator *a, Value access);
unsigned alignment_of_argument(Value call, unsigned index);
bool has_constant_indices(Value element_pointer);
/* Whether a load only fetches the neighbours of a bit-field that is being set. */
bool keeps_other_bits(Value load);

/* ---- uses.c. Storing a value, choosing it or shuffling it is no use of it. ---- */

bool has_uses(Value load);
/* Within the load's own block. */
bool is_used_at_once(Value load);
/* Once in each block that uses it, on the load's line. */
void mark_uses(const Annotator *a, Value load, CheckMark kind, Mark details);

/* ---- Steps, each for one instruction, which it may erase ---- */

/* Before inlining, while the code is as clang wrote it. */
void restore_alignment(const Annotator *a, Value instruction);
void mark_printed(const Annotator *a, Value instruction);
void mark_index(const Annotator *a, Value instruction);
void pin_variable(const Annotator *a, Value instruction);

/* After inlining, when only pinned variables are still in memory. */
void follow_variable(const Annotator *a, Value instruction);

/* Once all variables are values. */
void drop_settled_mark(const Annotator *a, Value instruction);
void mark_accesses(const Annotator *a, Value instruction);
