/* emit_arithmetic.c: a pure operation, on one lane or on all. No flag that could make poison is
 * carried over, and nothing traps, whatever masked-off lanes hold. */
#include "jit/widen/emit.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_OPERANDS = 4 };

static LLVMValueRef filled(Emitter *e, LLVMValueRef like, LLVMValueRef constant) {
    return is_vector(like) ? splat(e, constant, WARP_LANES) : constant;
}

static LLVMValueRef special(Emitter *e, Special which, unsigned lane) {
    static const size_t words[SPECIAL_GRID_ID] = {
        [SPECIAL_WORKER] = offsetof(KernelBlock, worker),
        [SPECIAL_DYNAMIC_SHARED_BYTES] = offsetof(KernelBlock, dynamic_shared_bytes),
        [SPECIAL_LOCAL_BYTES] = offsetof(KernelBlock, local_bytes),
    };
    static const size_t triples[] = {
        [SPECIAL_NTID_X / 3] = offsetof(KernelBlock, block_size),
        [SPECIAL_CTAID_X / 3] = offsetof(KernelBlock, block_index),
        [SPECIAL_NCTAID_X / 3] = offsetof(KernelBlock, grid_size),
    };
    if (which == SPECIAL_LANE)
        return lane == ALL_LANES_AT_ONCE ? ramp(e->i32, 0, 1, WARP_LANES) : int32(e, lane);
    if (which == SPECIAL_WARP) return e->warp;
    if (which < SPECIAL_LANE)
        return block_field(e, e->i32, triples[which / 3] + (which % 3 * sizeof(uint32_t)));
    if (which < SPECIAL_GRID_ID) return block_field(e, e->i32, words[which]);
    if (which == SPECIAL_GRID_ID) return block_field(e, e->i64, offsetof(KernelBlock, grid_id));
    Space space = which == SPECIAL_SHARED_BASE  ? SPACE_SHARED
                  : which == SPECIAL_LOCAL_BASE ? SPACE_LOCAL
                                                : SPACE_PARAM;
    return LLVMBuildSub(e->builder, LLVMBuildPtrToInt(e->builder, e->bases[space], e->i64, ""),
                        block_field(e, e->i64, offsetof(KernelBlock, window)), "");
}

static LLVMValueRef pure_primitive(Emitter *e, const Value *value, unsigned lane) {
    if (value->primitive.kind == PRIMITIVE_SPECIAL) return special(e, value->primitive.which, lane);
    if (value->primitive.kind == PRIMITIVE_LOAD) return emit_load(e, value);
    LLVMValueRef symbols = block_field(e, e->pointer, offsetof(KernelBlock, symbols));
    return load_from(e, MEMORY_UNCHANGING, e->i64,
                     element_at(e, symbols, int32(e, value->primitive.which), sizeof(uint64_t)));
}

/* Processors divide vectors only in floating point, where a double holds any 32-bit quotient. A
 * scalar divisor is inverted, and slightly enlarged so that no whole quotient falls short. */
static LLVMValueRef quotient_by_doubles(Emitter *e, LLVMValueRef dividend, LLVMValueRef divisor,
                                        bool is_signed) {
    LLVMBuilderRef b = e->builder;
    LLVMTypeRef real = LLVMDoubleTypeInContext(e->context);
    LLVMOpcode there = is_signed ? LLVMSIToFP : LLVMUIToFP,
               back = is_signed ? LLVMFPToSI : LLVMFPToUI;
    LLVMValueRef above = LLVMBuildCast(b, there, dividend, wide(real), "");
    LLVMValueRef below =
        LLVMBuildCast(b, there, divisor, is_vector(divisor) ? wide(real) : real, "");
    LLVMValueRef ratio =
        is_vector(divisor)
            ? LLVMBuildFDiv(b, above, below, "")
            : LLVMBuildFMul(b, above,
                            splat(e, LLVMBuildFDiv(b, LLVMConstReal(real, 1 + 0x1p-48), below, ""),
                                  WARP_LANES),
                            "");
    /* What is out of range, as after a division by zero, is in no active lane. */
    return LLVMBuildFreeze(b, LLVMBuildCast(b, back, ratio, LLVMTypeOf(dividend), ""), "");
}

static LLVMValueRef divide_by_doubles(Emitter *e, const Value *value, LLVMValueRef dividend,
                                      LLVMValueRef divisor) {
    const Value *by = value->operands[1];
    LLVMValueRef quotient =
        quotient_by_doubles(e, dividend, is_uniform(by) ? lane_of(e, by, 0) : divisor,
                            value->opcode == LLVMSDiv || value->opcode == LLVMSRem);
    if (value->opcode == LLVMSDiv || value->opcode == LLVMUDiv) return quotient;
    return LLVMBuildSub(e->builder, dividend, LLVMBuildMul(e->builder, quotient, divisor, ""), "");
}

static LLVMValueRef divide(Emitter *e, const Value *value, LLVMValueRef dividend,
                           LLVMValueRef divisor) {
    LLVMBuilderRef b = e->builder;
    const Value *by = value->operands[1];
    if (is_constant_integer(by) && constant_of(by) != 0 && constant_of(by) != -1)
        return LLVMBuildBinOp(b, value->opcode, dividend, divisor, "");

    if (is_vector(dividend) && value->bits <= 32)
        return divide_by_doubles(e, value, dividend, divisor);

    bool is_signed = value->opcode == LLVMSDiv || value->opcode == LLVMSRem;
    LLVMValueRef one = filled(e, divisor, LLVMConstInt(value->type, 1, false));
    LLVMValueRef traps = LLVMBuildIsNull(b, divisor, "");
    if (is_signed) {
        LLVMValueRef lowest = LLVMBuildShl(
            b, one, filled(e, one, LLVMConstInt(value->type, value->bits - 1, false)), "");
        LLVMValueRef by_minus_one =
            LLVMBuildICmp(b, LLVMIntEQ, divisor, LLVMConstAllOnes(LLVMTypeOf(divisor)), "");
        traps = LLVMBuildOr(
            b, traps,
            LLVMBuildAnd(b, by_minus_one, LLVMBuildICmp(b, LLVMIntEQ, dividend, lowest, ""), ""),
            "");
    }
    return LLVMBuildBinOp(b, value->opcode, dividend, LLVMBuildSelect(b, traps, one, divisor, ""),
                          "");
}

/* The optimiser drops a shift's guard where the branch before it makes it needless, but that holds
 * for the active lanes alone. */
static LLVMValueRef shift(Emitter *e, const Value *value, LLVMValueRef shifted,
                          LLVMValueRef count) {
    LLVMValueRef result = LLVMBuildBinOp(e->builder, value->opcode, shifted, count, "");
    if (is_constant_integer(value->operands[1]) || (LLVMIsConstant(result) && !LLVMIsUndef(result)))
        return result;
    return LLVMBuildFreeze(e->builder, result, "");
}

static bool is_immediate(const Value *value, unsigned operand) {
    unsigned kind = LLVMGetEnumAttributeKindForName("immarg", strlen("immarg"));
    return value->intrinsic &&
           LLVMGetEnumAttributeAtIndex(LLVMGetCalledValue(value->ir), operand + 1, kind);
}

/* Intrinsics are overloaded on their first operand, or on their result and last operand. */
static LLVMValueRef widened_intrinsic(Emitter *e, const Value *value) {
    LLVMTypeRef overloads[] = {value->operands[0]->type,
                               value->operands[value->operand_count - 1]->type};
    size_t length;
    char *single = (char *)LLVMIntrinsicCopyOverloadedName2(e->module, value->intrinsic, overloads,
                                                            1, &length);
    unsigned count =
        strcmp(single, LLVMGetValueName2(LLVMGetCalledValue(value->ir), &length)) ? 2 : 1;
    free(single);
    overloads[0] = wide(count == 1 ? overloads[0] : value->type);
    overloads[1] = wide(overloads[1]);
    return LLVMGetIntrinsicDeclaration(e->module, value->intrinsic, overloads, count);
}

static LLVMValueRef intrinsic(Emitter *e, const Value *value, LLVMValueRef *operands) {
    LLVMIntPredicate extremum = extremum_predicate(value);
    /* In this form, the builder folds constants. */
    if (extremum && LLVMIsConstant(operands[0]) && LLVMIsConstant(operands[1]))
        return LLVMBuildSelect(e->builder,
                               LLVMBuildICmp(e->builder, extremum, operands[0], operands[1], ""),
                               operands[0], operands[1], "");
    LLVMValueRef callee =
        is_vector(operands[0]) ? widened_intrinsic(e, value) : LLVMGetCalledValue(value->ir);
    return LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(callee), callee, operands,
                          value->operand_count, "");
}

static LLVMValueRef apply(Emitter *e, const Value *value, LLVMValueRef *operands) {
    LLVMBuilderRef b = e->builder;
    switch (value->opcode) {
    case LLVMCall: return intrinsic(e, value, operands);
    case LLVMICmp:
        return LLVMBuildICmp(b, LLVMGetICmpPredicate(value->ir), operands[0], operands[1], "");
    case LLVMFCmp:
        return LLVMBuildFCmp(b, LLVMGetFCmpPredicate(value->ir), operands[0], operands[1], "");
    case LLVMSelect: return LLVMBuildSelect(b, operands[0], operands[1], operands[2], "");
    case LLVMFNeg: return LLVMBuildFNeg(b, operands[0], "");
    case LLVMFreeze: return operands[0];
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr: return shift(e, value, operands[0], operands[1]);
    default: break;
    }
    if (is_division(value->opcode)) return divide(e, value, operands[0], operands[1]);
    if (value->operand_count == 2)
        return LLVMBuildBinOp(b, value->opcode, operands[0], operands[1], "");
    return LLVMBuildCast(b, value->opcode, operands[0],
                         is_vector(operands[0]) ? wide(value->type) : value->type, "");
}

LLVMValueRef emit_operation(Emitter *e, const Value *value, unsigned lane) {
    if (value->primitive.kind) return pure_primitive(e, value, lane);
    LLVMOpcode opcode = value->opcode;
    bool on_truths = value->bits == 1 && (opcode == LLVMAnd || opcode == LLVMOr ||
                                          opcode == LLVMXor || opcode == LLVMSelect);
    LLVMValueRef operands[MOST_OPERANDS] = {0};
    for (unsigned i = 0; i < value->operand_count; i++) {
        const Value *operand = value->operands[i];
        bool chooses = opcode == LLVMSelect && i == 0;
        if (is_immediate(value, i)) {
            /* An immediate i1 asks for poison at some input. */
            operands[i] = operand->bits == 1 ? LLVMConstNull(e->i1) : operand->ir;
        } else if (lane != ALL_LANES_AT_ONCE) {
            operands[i] = lane_of(e, operand, lane);
        } else {
            operands[i] = vector_of(e, operand);
            if (operand->bits == 1 && (chooses || !on_truths))
                operands[i] = condition_of_truth(e, operands[i]);
        }
    }
    LLVMValueRef result = apply(e, value, operands);
    return is_vector(result) && value->bits == 1 && !on_truths ? truth_of_condition(e, result)
                                                               : result;
}
