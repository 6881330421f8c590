/* What the checker learns by reading a module's PTX, for each of its instructions. */
#pragma once

#include "check/sites.h"
#include "ptx/code.h"

typedef struct ModuleCode ModuleCode;

/* Made on first use, and valid until the module is unloaded. */
ModuleCode *module_code(const PtxModule *module);
void check_module_unload(const PtxModule *module);

const PtxModule *code_module(const ModuleCode *code);
SourceLine code_line(const ModuleCode *code, uint32_t site);
/* NULL for site 0. */
const PtxInstruction *code_instruction(const ModuleCode *code, uint32_t site);

/* What becomes of the value that an instruction reads. */
typedef enum { VALUE_IGNORED, VALUE_COPIED, VALUE_USED } ValueFate;

typedef struct {
    ValueFate fate;
    bool may_decide; /* what it reads may steer a branch, and is no mere index */
    /* A store of exactly what a load read shares this number with it. Else 0. */
    uint32_t carrier;
    uint32_t copy_name;   /* by which a MARK_USE knows it, or 0 */
    bool is_copied_along; /* see MARK_COPY */
    bool is_choice;       /* the store has that value only if the load came just before */
} ValueFlow;

ValueFlow code_flow(const ModuleCode *code, uint32_t site);
/* Whether the value that it reads helps to decide when a loop around it ends. */
bool code_is_polled(ModuleCode *code, uint32_t site);
