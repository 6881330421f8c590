/* Spells out every mnemonic that each row of the opcode table accepts. */
#include "forms.h"

#include <string.h>

typedef VEC(char *) Mnemonics;

static void spell(const char *prefix, const char *groups, Mnemonics *mnemonics) {
    groups += strspn(groups, " ");
    if (!*groups) {
        if (!VEC_PUSH(mnemonics, strdup(prefix))) give_up("out of memory");
        return;
    }
    const char *end = groups + strcspn(groups, " ");
    if (end[-1] == '?') spell(prefix, end, mnemonics);
    for (const char *word = groups; word < end && *word != '?';) {
        int length = (int)strcspn(word, "|? ");
        char longer[PTX_MAX_MNEMONIC];
        snprintf(longer, sizeof longer, "%s.%.*s", prefix, length, word);
        spell(longer, end, mnemonics);
        word += length + (word[length] == '|');
    }
}

/* A jump may end the kernel, and a matrix product is a kernel's worth of code. */
static unsigned batch_size(PtxOp op) {
    if (ptx_opcodes[op].effect == EFFECT_JUMP) return 1;
    return op == OP_WMMA || op == OP_MMA ? 2 : BATCH_FORMS;
}

static size_t common_divisor(size_t a, size_t b) { return b ? common_divisor(b, a % b) : a; }

static void visit_forms(PtxOp op, const PtxRow *row, Mnemonics mnemonics, BatchVisitor *visit,
                        void *context) {
    size_t total = mnemonics.count * (strchr(row->operands, '?') ? 2 : 1);
    /* Taking forms a golden section apart gives every batch a mix of the row's modifiers. */
    size_t stride = total * 618 / 1000 + 1, size = batch_size(op);
    while (common_divisor(total, stride) != 1) stride++;

    Batch *batch = malloc(sizeof *batch);
    for (size_t first = 0; first < total; first += size) {
        *batch = (Batch){.number = first / size};
        for (size_t i = first; i < total && i < first + size; i++) {
            size_t chosen = i * stride % total;
            const char *mnemonic = mnemonics.items[chosen % mnemonics.count];
            Trial *trial = &batch->trials[batch->count++];
            if (!ptx_match_row(op, row, mnemonic, &trial->form))
                give_up("%s does not match its own row", mnemonic);
            write_trial(trial, chosen >= mnemonics.count);
            batch->cases = trial->cases;
            batch->column_count += trial->output_count;
        }
        write_kernel(batch);
        visit(batch, context);
        for (unsigned i = 0; i < batch->count; i++) text_free(&batch->trials[i].code);
        text_free(&batch->ptx);
        VEC_FREE(&batch->sources);
    }
    free(batch);
}

static bool flushes_nearest_floats(const char *mnemonic) {
    return strstr(mnemonic, ".ftz") && ends_with(mnemonic, ".f32") && !strstr(mnemonic, ".rz.") &&
           !strstr(mnemonic, ".rm.") && !strstr(mnemonic, ".rp.");
}

static void visit_row(PtxOp op, const PtxRow *row, BatchVisitor *visit, void *context) {
    Mnemonics mnemonics = {0}, flushing = {0};
    spell(ptx_opcodes[op].name, row->modifiers, &mnemonics);
    visit_forms(op, row, mnemonics, visit, context);
    /* A kernel with only such forms runs in another mode of the processor. */
    VEC_EACH (mnemonic, &mnemonics)
        if (flushes_nearest_floats(*mnemonic) && !VEC_PUSH(&flushing, *mnemonic))
            give_up("out of memory");
    if (flushing.count) visit_forms(op, row, flushing, visit, context);
    VEC_FREE(&flushing);
    VEC_EACH (mnemonic, &mnemonics) free(*mnemonic);
    VEC_FREE(&mnemonics);
}

void visit_batches(PtxOp op, BatchVisitor *visit, void *context) {
    for (const PtxRow *row = ptx_opcodes[op].rows; row->modifiers; row++)
        visit_row(op, row, visit, context);
}
