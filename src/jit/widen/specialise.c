/* specialise.c: give a kernel its block shape, in a form from which shape.c can read the pieces. */
#include "jit/widen/simplify.h"

#include <string.h>

typedef struct {
    LLVMBuilderRef builder;
    const uint32_t *block_size;
    LLVMTypeRef word;
} Specialiser;

static LLVMValueRef word(const Specialiser *s, uint32_t number) {
    return LLVMConstInt(s->word, number, false);
}

/* A special register of which the optimiser is told that it is in [first, end). */
static LLVMValueRef ranged(const Specialiser *s, Special special, uint32_t first, uint32_t end) {
    if (end == first + 1) return word(s, first);
    LLVMContextRef context = LLVMGetTypeContext(s->word);
    LLVMValueRef call = build_special(s->builder, special);
    LLVMMetadataRef bounds[] = {LLVMValueAsMetadata(word(s, first)),
                                LLVMValueAsMetadata(word(s, end))};
    LLVMSetMetadata(call, LLVMGetMDKindIDInContext(context, "range", strlen("range")),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, bounds, 2)));
    return call;
}

static void spell_out(const Specialiser *s, LLVMValueRef specials[]) {
    LLVMBuilderRef builder = s->builder;
    const uint32_t *size = s->block_size;
    uint32_t most_threads = BLOCK_MAX_WARPS * WARP_LANES,
             threads = size[0] ? size[0] * size[1] * size[2] : most_threads;
    LLVMValueRef lane = specials[SPECIAL_LANE] =
        ranged(s, SPECIAL_LANE, 0, threads == 1 ? 1 : WARP_LANES);
    LLVMValueRef warp = specials[SPECIAL_WARP] =
        ranged(s, SPECIAL_WARP, 0, (threads + WARP_LANES - 1) / WARP_LANES);
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t most_blocks = axis ? UINT16_MAX : INT32_MAX;
        specials[SPECIAL_CTAID_X + axis] = ranged(s, SPECIAL_CTAID_X + axis, 0, most_blocks);
        specials[SPECIAL_NCTAID_X + axis] = ranged(s, SPECIAL_NCTAID_X + axis, 1, most_blocks + 1);
        specials[SPECIAL_NTID_X + axis] =
            size[0] ? word(s, size[axis]) : ranged(s, SPECIAL_NTID_X + axis, 1, most_threads + 1);
    }

    /* Count in pieces: the largest runs of lanes that never cross the end of a row. */
    uint32_t piece = !size[0]                                          ? 1
                     : size[0] == threads || size[0] % WARP_LANES == 0 ? WARP_LANES
                                                                       : size[0] & -size[0];
    LLVMValueRef index =
        LLVMBuildAdd(builder, LLVMBuildMul(builder, warp, word(s, WARP_LANES / piece), ""),
                     LLVMBuildUDiv(builder, lane, word(s, piece), ""), "");
    LLVMValueRef row = word(s, 0);
    if (size[0] != threads) {
        LLVMValueRef pieces_in_row =
            LLVMBuildUDiv(builder, specials[SPECIAL_NTID_X], word(s, piece), "");
        row = LLVMBuildUDiv(builder, index, pieces_in_row, "");
        index = LLVMBuildURem(builder, index, pieces_in_row, "");
    }
    specials[SPECIAL_TID_X] =
        LLVMBuildAdd(builder, LLVMBuildMul(builder, index, word(s, piece), ""),
                     LLVMBuildURem(builder, lane, word(s, piece), ""), "");
    bool flat = size[2] == 1;
    specials[SPECIAL_TID_Y] =
        flat ? row : LLVMBuildURem(builder, row, specials[SPECIAL_NTID_Y], "");
    specials[SPECIAL_TID_Z] =
        flat ? word(s, 0) : LLVMBuildUDiv(builder, row, specials[SPECIAL_NTID_Y], "");
}

static void swap_x_and_y(LLVMValueRef *axes) {
    LLVMValueRef x = axes[0];
    axes[0] = axes[1];
    axes[1] = x;
}

void specialise_block_shape(LLVMValueRef function, const WidenOptions *options) {
    bool by_columns = is_better_by_columns(function, options);
    const uint32_t *size = options->block_size, turned[] = {size[1], size[0], size[2]};
    Specialiser s = {builder_for(function), by_columns ? turned : size,
                     LLVMInt32TypeInContext(LLVMGetTypeContext(LLVMTypeOf(function)))};
    LLVMValueRef specials[SPECIAL_WARP + 1], start = first_instruction(function);
    LLVMPositionBuilderBefore(s.builder, start);
    spell_out(&s, specials);
    if (by_columns) {
        swap_x_and_y(&specials[SPECIAL_TID_X]);
        swap_x_and_y(&specials[SPECIAL_NTID_X]);
    }
    bool started = false;
    FOR_INSTRUCTIONS (instruction, function) {
        started = started || instruction == start;
        Primitive primitive = primitive_of(instruction);
        if (started && primitive.kind == PRIMITIVE_SPECIAL && primitive.which <= SPECIAL_WARP)
            replace_instruction(instruction, specials[primitive.which]);
    }
    LLVMDisposeBuilder(s.builder);
}
