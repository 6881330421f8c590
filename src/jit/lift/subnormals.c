/* Decides whether the processor's own mode can flush a kernel's subnormals, at no cost. It covers
 * every operation on floats and doubles, so none may be one that should keep them. */
#include "jit/lift/lifter.h"

static bool only_moves_bits(PtxOp op) {
    return op == OP_MOV || op == OP_SELP || op == OP_COPYSIGN || op == OP_LD || op == OP_LDU ||
           op == OP_ST || op == OP_TEX || op == OP_TLD4;
}

static bool names_type(const PtxForm *form, PtxType type) {
    for (unsigned i = 0; i < PTX_MAX_TYPES; i++)
        if (ptx_part_type(form->types[i]) == type) return true;
    return false;
}

/* Halves and integers are computed as floats that are never subnormal. */
static bool conversion_needs_subnormals(const PtxForm *form) {
    PtxType to = ptx_part_type(form->types[0]), from = form->types[1];
    if (!is_float(from) || from == TYPE_F16 || to == TYPE_F16) return false;
    if (from == TYPE_F32 && form->has[MOD_ftz]) return false;
    bool keeps_top_bits =
        (from == TYPE_F32 && to == TYPE_BF16) || (from == TYPE_BF16 && to == TYPE_F32);
    return !keeps_top_bits || form->has[MOD_relu];
}

static bool needs_subnormals(const PtxForm *form) {
    if (only_moves_bits(form->op)) return false;
    /* A directed rounding looks at the error of the nearest one. */
    if (form->has[MOD_rz] || form->has[MOD_rm] || form->has[MOD_rp]) return true;
    if (form->op == OP_CVT) return conversion_needs_subnormals(form);
    bool flushes = form->has[MOD_ftz] ||
                   (form->space == PTX_GLOBAL && (form->op == OP_ATOM || form->op == OP_RED));
    return names_type(form, TYPE_F64) || names_type(form, TYPE_BF16) ||
           (names_type(form, TYPE_F32) && !flushes);
}

bool suits_flushing_mode(const Lifter *l) {
    bool gains = false;
    for (uint32_t f = 0; f < l->module->function_count; f++) {
        const PtxBody *body = l->plans[f] ? l->plans[f]->function->body : NULL;
        for (uint32_t i = 0; body && i < body->instruction_count; i++) {
            const PtxForm *form = body->instructions[i].form;
            if (needs_subnormals(form)) return false;
            gains |= form->has[MOD_ftz] && names_type(form, TYPE_F32);
        }
    }
    return gains;
}
