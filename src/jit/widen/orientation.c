/* orientation.c: choose whether a warp's lanes run along threadIdx.x or along threadIdx.y.
 * Many kernels let x pick the row of a matrix, which makes every access a gather. If nothing in
 * such a kernel can tell which threads share a warp, its warps may as well be columns of the block.
 * Needs: threadIdx not yet spelled out. */
#include "base/map.h"
#include "base/vec.h"
#include "jit/widen/simplify.h"

enum {
    NEAR_BYTES = 16,  /* between lanes, up to which an access is a plain vector one */
    FAR = 1 << 20,    /* stands for any larger or unknown step */
    LEAST_HEIGHT = 4, /* a column must be a multiple of this, to fall into pieces */
};

static bool may_observe_warps(LLVMValueRef instruction) {
    Primitive primitive = primitive_of(instruction);
    switch (primitive.kind) {
    case PRIMITIVE_SPECIAL:
        return primitive.which == SPECIAL_LANE || primitive.which == SPECIAL_WARP;
    case PRIMITIVE_LOAD:
    case PRIMITIVE_STORE: return primitive.access.kind == ACCESS_STRONG;
    case PRIMITIVE_ATOMIC: return LLVMGetFirstUse(instruction) != NULL;
    case PRIMITIVE_WAIT: return primitive.which != WAIT_BLOCK;
    case PRIMITIVE_SERVICE: return primitive.detail != SERVICE_EFFECT_PURE;
    case PRIMITIVE_FENCE:
    case PRIMITIVE_ACTIVE_MASK: return true;
    default: return false;
    }
}

static uint64_t noted(const Map *notes, LLVMValueRef value) {
    return (uintptr_t)map_get(notes, (uintptr_t)value);
}

static void note(Map *notes, LLVMValueRef value, uint64_t number) {
    if (number && !map_put(notes, (uintptr_t)value, (void *)(uintptr_t)number)) out_of_memory();
}

/* Roughly how far the value moves from one thread to the next along the axis. */
static uint64_t estimate_step(const Map *steps, LLVMValueRef instruction, Special axis) {
    Primitive primitive = primitive_of(instruction);
    if (primitive.kind == PRIMITIVE_SPECIAL) return primitive.which == axis;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    uint64_t step = 0;
    for (int i = opcode == LLVMSelect; i < LLVMGetNumOperands(instruction); i++) {
        uint64_t operand = noted(steps, LLVMGetOperand(instruction, i));
        if (operand > step) step = operand;
    }
    if (!step || (!primitive.kind && opcode != LLVMMul && opcode != LLVMShl)) return step;
    if (primitive.kind || !LLVMIsAConstantInt(LLVMGetOperand(instruction, 1))) return FAR;
    LLVMValueRef right = LLVMGetOperand(instruction, 1);
    if (LLVMGetIntTypeWidth(LLVMTypeOf(right)) > 64) return FAR;
    uint64_t number = LLVMConstIntGetZExtValue(right);
    uint64_t factor = opcode == LLVMShl ? UINT64_C(1) << (number % 64) : number;
    return factor < FAR && step * factor < FAR ? step * factor : FAR;
}

static unsigned count_scattered(LLVMValueRef function, Special axis) {
    Map steps = {0};
    unsigned count = 0;
    FOR_INSTRUCTIONS (instruction, function) {
        Primitive primitive = primitive_of(instruction);
        if (is_access(primitive) && primitive.access.space != SPACE_LOCAL)
            count += noted(&steps, LLVMGetOperand(instruction, 0)) > NEAR_BYTES;
        note(&steps, instruction, estimate_step(&steps, instruction, axis));
    }
    map_free(&steps);
    return count;
}

/* A bit for each parameter that the pointer may have come from. */
static uint64_t find_origins(const Map *origins, LLVMValueRef instruction) {
    Primitive primitive = primitive_of(instruction);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (primitive.kind == PRIMITIVE_LOAD && primitive.access.space == SPACE_PARAM &&
        LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
        return UINT64_C(1) << LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0)) / 8 % 64;
    if (primitive.kind) return UINT64_MAX;
    uint64_t found = 0;
    if (opcode == LLVMMul || opcode == LLVMShl || opcode == LLVMSExt || opcode == LLVMZExt)
        return 0;
    for (int i = opcode == LLVMSelect; i < LLVMGetNumOperands(instruction); i++)
        found |= noted(origins, LLVMGetOperand(instruction, i));
    return found;
}

typedef struct {
    LLVMValueRef address;
    Space space;
    uint64_t origins;
} Touch;

/* A thread that reads what a neighbour writes, with no barrier, races. But on a GPU it works as
 * long as they share a warp. */
static bool may_lean_on_lockstep(LLVMValueRef function) {
    Map origins = {0};
    VEC(Touch) loads = {0}, stores = {0};
    bool has_barrier = false, may_lean = false;
    FOR_INSTRUCTIONS (instruction, function) {
        Primitive primitive = primitive_of(instruction);
        note(&origins, instruction, find_origins(&origins, instruction));
        has_barrier |= primitive.kind == PRIMITIVE_WAIT;
        if (!is_access(primitive) || primitive.access.space > SPACE_SHARED ||
            primitive.access.kind == ACCESS_CONSTANT)
            continue;
        LLVMValueRef address = LLVMGetOperand(instruction, 0);
        Touch touch = {address, primitive.access.space, noted(&origins, address) ?: UINT64_MAX};
        if (!(primitive.kind == PRIMITIVE_LOAD ? VEC_PUSH(&loads, touch)
                                               : VEC_PUSH(&stores, touch)))
            out_of_memory();
    }
    VEC_EACH (store, &stores)
        VEC_EACH (load, &loads)
            may_lean |=
                load->space == store->space && load->address != store->address &&
                (load->space == SPACE_SHARED ? !has_barrier : load->origins & store->origins);
    VEC_FREE(&loads);
    VEC_FREE(&stores);
    map_free(&origins);
    return may_lean;
}

bool is_better_by_columns(LLVMValueRef function, const WidenOptions *options) {
    if (options->checked || options->no_shapes || block_warps(options) < 2 ||
        options->block_size[1] % LEAST_HEIGHT)
        return false;
    FOR_INSTRUCTIONS (instruction, function)
        if (may_observe_warps(instruction)) return false;
    return 2 * count_scattered(function, SPECIAL_TID_Y) <
               count_scattered(function, SPECIAL_TID_X) &&
           !may_lean_on_lockstep(function);
}
