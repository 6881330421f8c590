/* The PTX that tries a form. An instruction that only computes needs no recipe: its operands come
 * from the table. Any other needs one, or the test fails. */
#include "forms.h"

#include <stdlib.h>
#include <string.h>

/* In a recipe, $M is the mnemonic, $S its state space, $T its type's size as .bN, $0 a value of
 * that type, $H its texture or surface, and $G that one's geometry and $C a place in it.
 * $Z is a zero of its coordinates' type, and $B the address of a barrier in shared memory.
 * A thread has 16 bytes in each space, at $A; %x and %y are results if the recipe names them. */
typedef struct {
    PtxOp op;
    const char *word; /* that the mnemonic must hold, or NULL */
    unsigned cases;
    const char *before, *operands[PTX_MAX_OPERANDS], *after;
} Recipe;

#define FEW BLOCK_THREADS
#define FILL "st$S.v2.b64 [$A], {%a, %b};"
#define READ "ld$S.v2.b64 {%x, %y}, [$A];"
#define SET_CARRY "cvt.u32.u64 %w, %a; add.cc.u32 %w, %w, 0x80000000;"
#define GET_CARRY "addc.u32 %w, 0, 0; cvt.u64.u32 %x, %w;"
#define OFFER "st.shared.b64 [%shared], %a;"
#define TAKE(distance)                                                                             \
    "xor.b64 %t, %shared, 16 * " #distance "; ld.shared.b64 %x, [%t]; bar.sync 0;"
#define SURVIVE "mov.b64 %x, %a;"
#define COPY_BEFORE "st.global.v2.b64 [%global], {%a, %b}; st.shared.v2.b64 [%shared], {%b, %b};"
#define COPY COPY_BEFORE "cp.async.ca.shared.global [%shared], [%global], 8;"
#define COPIED "cp.async.wait_all; ld.shared.v2.b64 {%x, %y}, [%shared];"
/* Each thread has a barrier to itself. */
#define INIT(count) "mbarrier.init.shared.b64 [%shared], " count ";"
#define ARRIVE "mbarrier.arrive.shared.b64 %t, [%shared];"
#define PHASE(result)                                                                              \
    "mbarrier.test_wait.parity.shared.b64 %p, [%shared], 0; selp.b64 " result ", 1, 0, %p;"
#define OWE "selp.b32 %w, 0, 16, %odd;"
#define RETIRE "mbarrier.inval.shared.b64 [%shared];"
#define FILL_AREA "call fill, (%generic_area$S);"
#define SUM_AREA "call (%x), sum, (%generic_area$S);"

// clang-format off
static const Recipe recipes[] = {
    {OP_ADD, ".cc", MOST_CASES, "", {0}, GET_CARRY},
    {OP_SUB, ".cc", MOST_CASES, "", {0}, GET_CARRY
        "mov.b64 %y, %x; subc.u32 %w, 0, 0; cvt.u64.u32 %x, %w;"},
    {OP_MAD, ".cc", MOST_CASES, "", {0}, GET_CARRY},
    {OP_ADDC, NULL, MOST_CASES, SET_CARRY, {0}, GET_CARRY},
    {OP_SUBC, NULL, MOST_CASES, "cvt.u32.u64 %w, %a; sub.cc.u32 %w, %w, 0x80000000;", {0},
        "subc.u32 %w, 0, 0; cvt.u64.u32 %x, %w;"},
    {OP_MADC, NULL, MOST_CASES, SET_CARRY, {0}, GET_CARRY},
    {OP_LOP3, NULL, MOST_CASES, "", {[4] = "0xb4"}, ""},
    {OP_FNS, NULL, MOST_CASES, "cvt.u32.u64 %w, %a; and.b32 %w, %w, 31;"
        "cvt.u32.u64 %v, %b; rem.s32 %v, %v, 12;", {[2] = "%w", "%v"}, ""},

    {OP_LD, ".param", FEW, "", {[1] = "[constants]"}, ""},
    {OP_LD, ".const", FEW, "", {[1] = "[$A]"}, ""},
    {OP_LD, ".nc", FEW, "", {[1] = "[%inputs + 512]"}, ""},
    {OP_LD, NULL, FEW, "", {[1] = "[$A]"}, ""},
    {OP_LDU, NULL, FEW, "", {[1] = "[%inputs + 512]"}, ""},
    /* On a GPU, a narrow store to a parameter clears the rest of its word. */
    {OP_ST, ".param", FEW, ".param .align 16 .b8 in[16]; .param .align 16 .b8 out[16];"
        "shl.b64 %t, %a, 32; st.param.v2.b64 [in], {%t, %b};", {"[in]"},
        "call (out), echo, (in); ld.param.v2.b64 {%x, %y}, [out];"},
    {OP_ST, NULL, FEW, FILL, {"[$A]"}, READ},
    {OP_PREFETCH, NULL, FEW, "", {"[$A]"}, SURVIVE},
    {OP_PREFETCHU, NULL, FEW, "", {"[%inputs]"}, SURVIVE},
    {OP_CVTA, ".to", FEW, "cvta$S.u64 %t, $A;", {"%t", "%t"}, "ld$S.b64 %x, [%t];"},
    {OP_CVTA, NULL, FEW, "", {"%t", "$A"}, "ld.b64 %x, [%t];"},
    {OP_ISSPACEP, NULL, FEW, "cvta.local.u64 %t, %local; @%odd cvta.shared.u64 %t, %shared;"
        "@%second_warp mov.b64 %t, %global; and.pred %p, %odd, %second_warp; @%p cvta.const.u64 %t, %const;", {[1] = "%t"}, ""},
    {OP_ATOM, NULL, 640, "st$S$T [$A], $0;", {[1] = "[$A]"}, "ld$S$T %result, [$A];"},
    {OP_RED, NULL, 640, "st$S$T [$A], $0;", {"[$A]"}, "ld$S$T %result, [$A];"},
    {OP_MEMBAR, NULL, FEW, FILL, {0}, READ},
    {OP_FENCE, NULL, FEW, FILL, {0}, READ},

    {OP_CP, ".bulk", FEW, COPY_BEFORE "add.s64 %t, %shared, 1024; mbarrier.init.shared.b64 [%t], 1;"
        "fence.proxy.async;", {"[%shared]", "[%global]", "16", "[%t]"},
        "mbarrier.arrive.expect_tx.shared.b64 _, [%t], 16;"
        "again: mbarrier.try_wait.parity.shared.b64 %p, [%t], 0; @!%p bra again;"
        "mbarrier.inval.shared.b64 [%t];" COPIED},
    {OP_CP, ".noinc", FEW, INIT("1"), {"[$B]"}, "again:" PHASE("%x") "@!%p bra again;" RETIRE},
    {OP_CP, ".mbarrier", FEW, INIT("1"), {"[$B]"},
        PHASE("%x") ARRIVE "again:" PHASE("%y") "@!%p bra again;" RETIRE},
    {OP_CP, ".wait_group", FEW, COPY "cp.async.commit_group;", {"0"}, READ},
    {OP_CP, ".global", FEW, COPY_BEFORE "rem.u32 %w, %case, 17;",
        {"[%shared]", "[%global]", "16", "%w"}, COPIED},
    {OP_CP, NULL, FEW, COPY, {0}, COPIED},
    {OP_MBARRIER, ".init", FEW, "selp.b32 %w, 1, 2, %odd;", {"[$B]", "%w"}, ARRIVE PHASE("%x") RETIRE},
    {OP_MBARRIER, ".inval", FEW, INIT("1"), {"[$B]"}, FILL READ},
    {OP_MBARRIER, ".noComplete", FEW, INIT("3"), {"%t", "[$B]", "2"},
        PHASE("%x") ARRIVE ARRIVE PHASE("%y") RETIRE},
    {OP_MBARRIER, ".arrive.expect_tx", FEW, INIT("1") OWE, {"_", "[$B]", "%w"}, PHASE("%x")},
    {OP_MBARRIER, ".expect_tx", FEW, INIT("1") OWE, {"[$B]", "%w"}, ARRIVE PHASE("%x")},
    {OP_MBARRIER, ".cluster", FEW, "selp.b32 %w, 1, 2, %odd;" INIT("%w"), {"_", "[$B]", "1"},
        "barrier.sync 0;" PHASE("%x") RETIRE},
    {OP_MBARRIER, ".arrive", FEW, INIT("3"), {"%t", "[$B]", "2"},
        ARRIVE PHASE("%x") ARRIVE PHASE("%y") RETIRE},
    {OP_MBARRIER, ".parity", FEW, INIT("1") "@%odd " ARRIVE, {[1] = "[$B]", "0", "10"}, RETIRE},
    {OP_MBARRIER, "_wait", FEW, "selp.b32 %w, 1, 2, %odd;" INIT("%w") ARRIVE,
        {[1] = "[$B]", "%t", "10"}, RETIRE},
    {OP_MBARRIER, ".pending_count", FEW,
        INIT("5") "mbarrier.arrive.noComplete.shared.b64 %t, [%shared], 2;", {[1] = "%t"}, RETIRE},

    {OP_BRA, NULL, FEW, SURVIVE "@%second_warp ", {"past"}, "mov.b64 %x, %b; past:"},
    {OP_BRX, NULL, FEW, "list: .branchtargets one, two; selp.b32 %w, 1, 0, %second_warp;",
        {"%w", "list"}, "one: add.s64 %x, %x, %a; two: add.s64 %x, %x, %b;"},
    {OP_CALL, NULL, FEW, "$M (%x), difference, (%a, %b); //", {0}, ""},
    {OP_RET, NULL, FEW, "@%second_warp ", {0}, SURVIVE},
    {OP_EXIT, NULL, FEW, "@%odd ", {0}, SURVIVE},
    /* They end the context, so the tests of faults are the ones that reach them. */
    {OP_TRAP, NULL, FEW, "setp.eq.b64 %p, %inputs, 0; @%p ", {0}, SURVIVE},
    {OP_BRKPT, NULL, FEW, "setp.eq.b64 %p, %inputs, 0; @%p ", {0}, SURVIVE},
    {OP_NANOSLEEP, NULL, FEW, "", {"100"}, SURVIVE},
    {OP_PMEVENT, NULL, FEW, "", {"1"}, SURVIVE},
    {OP_GRIDDEPCONTROL, NULL, FEW, "", {0}, SURVIVE},

    {OP_BAR, ".warp", FEW, OFFER, {"%members"}, TAKE(1)},
    {OP_BAR, ".red", FEW, "", {[1] = "1", "64"}, ""},
    {OP_BAR, ".arrive", FEW, OFFER "@%second_warp bra wait;", {"1", "64"},
        "bra done; wait: barrier.sync 1, 64; ld.shared.b64 %x, [%shared + -512]; done: bar.sync 0;"},
    {OP_BAR, NULL, FEW, OFFER, {"1", "64"}, TAKE(33)},
    {OP_ACTIVEMASK, NULL, FEW, "", {0}, ""},
    {OP_SHFL, NULL, MOST_CASES, "", {[5] = "-1"}, ""},
    {OP_VOTE, NULL, MOST_CASES, "", {[2] = "%members"}, ""},
    {OP_MATCH, ".any", MOST_CASES, "", {[2] = "%members"}, ""},
    {OP_MATCH, ".all", MOST_CASES, "", {[3] = "%members"}, ""},
    {OP_REDUX, NULL, MOST_CASES, "", {[2] = "%members"}, ""},
    {OP_ELECT, NULL, FEW, "", {[2] = "-1"}, ""},

    {OP_TEX, ".level", FEW, "", {[1] = "[$H", "$C]", "$Z"}, ""},
    {OP_TEX, NULL, FEW, "", {[1] = "[$H", "$C]"}, ""},
    {OP_TLD4, NULL, FEW, "", {[1] = "[$H", "$C]"}, ""},
    {OP_TXQ, NULL, FEW, "", {[1] = "[$H]"}, ""},
    {OP_SUQ, NULL, FEW, "", {[1] = "[$H]"}, ""},
    {OP_SULD, NULL, FEW, "", {[1] = "[$H", "$C]"}, ""},
    {OP_SUST, NULL, FEW, "sust.b$G.v2.b64.trap [$H, $C], {%a, %b};", {"[$H", "$C]"},
        "membar.gl; suld.b$G.v2.b64.trap {%x, %y}, [$H, $C];"},

    {OP_WMMA, ".load", WARP_CASES, FILL_AREA, {[1] = "[%area$S]", "32"}, ""},
    {OP_WMMA, ".store", WARP_CASES, FILL_AREA, {"[%area$S]", [2] = "32"}, SUM_AREA},
    {OP_WMMA, NULL, FEW, "", {0}, ""},
    {OP_MMA, NULL, FEW, "", {0}, ""},
    {OP_LDMATRIX, NULL, FEW, OFFER "bar.sync 0;", {[1] = "[$B]"}, "bar.sync 0;"},
    {OP_STMATRIX, NULL, FEW, "st.shared.v2.b64 [%shared], {%a, %b}; bar.sync 0;", {"[$B]"},
        "bar.sync 0; ld.shared.v2.b64 {%x, %y}, [%shared]; bar.sync 0;"},
};

static const char preamble[] =
    ".address_size 64\n"
    ".const .align 16 .b64 table[4] = {0x8899aabbccddeeff, 0x0123456789abcdef, 0x7f807f80ff01, -2};\n"
    ".global .align 1024 .b8 global_area[16384];\n"
    ".func (.reg .b64 r) difference(.reg .b64 a, .reg .b64 b) { sub.s64 r, a, b; ret; }\n"
    ".func (.param .align 16 .b8 r[16]) echo(.param .align 16 .b8 a[16]) {\n"
    "  .reg .b64 x, y; ld.param.v2.b64 {x, y}, [a]; st.param.v2.b64 [r], {x, y}; ret; }\n"
    /* A warp fills 4 KiB, or sums it. */
    ".func fill(.reg .b64 area) { .reg .b32 i, v; .reg .b64 at; .reg .pred p; mov.u32 i, %laneid;\n"
    "  bar.warp.sync -1; next: mad.wide.u32 at, i, 4, area; mad.lo.u32 v, i, 0x01030507, 0x2010;\n"
    "  and.b32 v, v, 0x3f7f3f7f; st.b32 [at], v; add.u32 i, i, 32; setp.lt.u32 p, i, 1024;\n"
    "  @p bra next; bar.warp.sync -1; ret; }\n"
    ".func (.reg .b64 r) sum(.reg .b64 area) { .reg .b32 i; .reg .b64 at, v; .reg .pred p;\n"
    "  mov.u32 i, %laneid; mov.b64 r, 0; bar.warp.sync -1; next: mad.wide.u32 at, i, 4, area;\n"
    "  ld.u32 v, [at]; mad.lo.u64 r, r, 0x9e3779b97f4a7c15, v; add.u32 i, i, 32;\n"
    "  setp.lt.u32 p, i, 1024; @p bra next; ret; }\n"
    ".visible .entry trials(.param .u64 inputs, .param .u64 outputs, .param .u64 handles,\n"
    "                       .param .align 16 .b8 constants[16]) {\n"
    ".shared .align 1024 .b8 shared_area[4096]; .local .align 16 .b8 local_cell[16];\n"
    ".reg .b64 %inputs, %outputs, %handles, %in, %out, %a, %b, %t, %x, %y, %global, %shared,\n"
    "  %local, %const, %param, %generic_shared, %area, %area_global, %area_shared, %generic_area,\n"
    "  %generic_area_global, %generic_area_shared;\n"
    ".reg .b32 %case, %thread, %w, %v, %members, %i<4>, %bytes; .reg .f32 %f<3>, %d<3>;\n"
    ".reg .pred %p, %odd, %second_warp;\n"
    "ld.param.u64 %inputs, [inputs]; ld.param.u64 %outputs, [outputs];\n"
    "ld.param.u64 %handles, [handles]; mov.u32 %thread, %tid.x; mov.u32 %w, %ctaid.x;\n"
    "mad.lo.u32 %case, %w, 64, %thread;\n"
    "mad.wide.u32 %in, %case, 8, %inputs; mad.wide.u32 %out, %case, 8, %outputs;\n"
    "cvt.u64.u32 %t, %case; mad.lo.u64 %a, %t, 0x9e3779b97f4a7c15, 0x80ff7f01;\n"
    "mad.lo.u64 %b, %t, 0xbf58476d1ce4e5b9, 0x1234567;\n"
    "and.b32 %w, %case, 1; setp.ne.u32 %odd, %w, 0; setp.ge.u32 %second_warp, %thread, 32;\n"
    /* The second warp is split in two. */
    "and.b32 %v, %case, 4; setp.ne.u32 %p, %v, 0; selp.b32 %v, 0xf0f0f0f0, 0x0f0f0f0f, %p;\n"
    "selp.b32 %members, %v, -1, %second_warp;\n"
    "mov.u64 %area_global, global_area; mov.u64 %area_shared, shared_area;\n"
    "cvta.global.u64 %area, %area_global; mov.b64 %generic_area, %area;\n"
    "mov.b64 %generic_area_global, %area; cvta.shared.u64 %generic_area_shared, %area_shared;\n"
    "mad.wide.u32 %global, %case, 16, %area; mad.wide.u32 %shared, %thread, 16, %area_shared;\n"
    "cvta.shared.u64 %generic_shared, %shared; mov.u64 %local, local_cell;\n"
    "mov.u64 %const, table; mad.wide.u32 %const, %w, 16, %const; mov.u64 %param, constants;\n"
    /* A texel for each thread, and a direction into a cube. */
    "mov.b32 %i0, %thread; rem.u32 %i1, %thread, 3; rem.u32 %i2, %thread, 4; mov.b32 %i3, %w;\n"
    "shl.b32 %bytes, %thread, 4; cvt.rn.f32.u32 %f0, %i0; cvt.rn.f32.u32 %f1, %i1;\n"
    "cvt.rn.f32.u32 %f2, %i2; add.rn.f32 %f0, %f0, 0.25; add.rn.f32 %f1, %f1, 0.25;\n"
    "add.rn.f32 %f2, %f2, 0.75; fma.rn.f32 %d0, %f0, 0.0537, -1.71; sub.rn.f32 %d1, %f1, 1.37;\n"
    "sub.rn.f32 %d2, %f2, 2.173;\n";

static const char fill_cells[] = "st.global.v2.b64 [%global], {%a, %b};\n"
    "st.shared.v2.b64 [%shared], {%b, %a}; st.local.v2.b64 [%local], {%a, %a};\n";
// clang-format on

const PtxModifier geometries[GEOMETRY_COUNT] = {MOD_1d,  MOD_2d,   MOD_3d,   MOD_a1d,
                                                MOD_a2d, MOD_cube, MOD_acube};

static const Recipe *find_recipe(const PtxForm *form) {
    static const Recipe plain = {.cases = MOST_CASES, .before = "", .after = ""};
    PtxOp op = form->op == OP_BARRIER ? OP_BAR : form->op;
    for (size_t i = 0; i < COUNT_OF(recipes); i++)
        if (recipes[i].op == op && (!recipes[i].word || strstr(form->text, recipes[i].word)))
            return &recipes[i];
    if (ptx_opcodes[op].effect != EFFECT_PURE) give_up("%s has no recipe", form->text);
    return &plain;
}

/* Bytes live in wider registers, except in a vector that mov packs, and beside a bfloat16. */
static unsigned register_bits(const PtxForm *form, PtxType type) {
    unsigned bits = ptx_types[type].bits;
    return bits == 8 && form->op != OP_MOV && form->types[1] != TYPE_BF16 ? 16 : bits;
}

static void declare(Text *text, unsigned bits, const char *name, unsigned number) {
    if (bits == 1)
        text_printf(text, ".reg .pred %%%s%u; ", name, number);
    else
        text_printf(text, ".reg .b%u %%%s%u; ", bits, name, number);
}

/* A register for each source is loaded once, at the start of the kernel. */
static void write_source(Trial *trial, Text *text, PtxType type, unsigned role) {
    trial->inputs[trial->input_count++] = (Source){type, role};
    bool is_byte = ptx_types[type].bits == 8 && trial->form.op == OP_MOV;
    text_printf(text, "%%%s%s_%u", is_byte ? "byte_" : "", ptx_types[type].name, role);
}

static unsigned geometry_of(const PtxForm *form) {
    for (unsigned i = 0; i < GEOMETRY_COUNT; i++)
        if (form->has[geometries[i]]) return i;
    return 2;
}

static const char *place_of(const PtxForm *form) {
    static const char *const places[][GEOMETRY_COUNT] = {
        {"{%f0}", "{%f0, %f1}", "{%f0, %f1, %f2, %f2}", "{%i3, %f0}", "{%i3, %f0, %f1, %f1}",
         "{%d0, %d1, %d2, %d2}", "{%i3, %d0, %d1, %d2}"},
        {"{%i0}", "{%i0, %i1}", "{%i0, %i1, %i2, %i2}", "{%i3, %i0}", "{%i3, %i0, %i1, %i1}"},
        {"{%bytes}", "{%bytes, %i1}", "{%bytes, %i1, %i2, %i2}", "{%i3, %bytes}",
         "{%i3, %bytes, %i1, %i1}"}};
    bool is_surface = form->op == OP_SULD || form->op == OP_SUST;
    return places[is_surface ? 2 : form->types[1] == TYPE_S32][geometry_of(form)];
}

static void expand(Trial *trial, Text *text, const char *pattern) {
    static const char *const spaces[] = {"", "global", "const", "shared", "local", "param"};
    static const char *const shapes[] = {".1d", ".2d", ".3d", ".a1d", ".a2d"};
    const PtxForm *form = &trial->form;
    const char *space = form->op == OP_CP ? "shared" : spaces[form->space];
    for (const char *at = pattern; *at; at++) {
        if (*at != '$') {
            text_append(text, at, 1);
            continue;
        }
        bool is_in_name = at - pattern >= 4 && memcmp(at - 4, "area", 4) == 0;
        switch (*++at) {
        case 'M': text_add(text, form->text); break;
        case 'S': text_printf(text, "%s%s", !*space ? "" : is_in_name ? "_" : ".", space); break;
        case 'T': text_printf(text, ".b%u", ptx_types[form->types[0]].bits); break;
        case 'A': text_printf(text, "%%%s", *space ? space : "global"); break;
        case 'B': text_add(text, form->space ? "%shared" : "%generic_shared"); break;
        case '0': write_source(trial, text, form->types[0], ROLE_FIRST); break;
        case 'H': text_add(text, "%handle"); break;
        case 'G': text_add(text, shapes[geometry_of(form)]); break;
        case 'C': text_add(text, place_of(form)); break;
        case 'Z': text_add(text, form->types[1] == TYPE_S32 ? "0" : "0.0"); break;
        default: abort();
        }
    }
}

/* A matrix's registers hold small numbers of its type. */
static PtxType content_type(const PtxForm *form, unsigned slot) {
    bool names_factors = form->types[2] != TYPE_NONE;
    PtxType type = form->has[MOD_store] ? form->types[0]
                   : names_factors      ? form->types[slot]
                   : slot == 3          ? form->types[1]
                                        : TYPE_F16;
    switch (type) {
    case TYPE_F16: return TYPE_F16X2;
    case TYPE_BF16: return TYPE_BF16X2;
    case TYPE_TF32: return TYPE_F32;
    default: return ptx_types[type].bits == 8 ? TYPE_B32 : type;
    }
}

static bool is_matrix(const PtxForm *form) { return form->op == OP_WMMA || form->op == OP_MMA; }

static unsigned next_role(const Trial *trial, unsigned slot) {
    const PtxForm *form = &trial->form;
    if (is_matrix(form)) return ROLE_SMALL + trial->input_count;
    if (form->op == OP_MATCH || form->op == OP_VOTE) return ROLE_SECOND;
    if (form->op == OP_BAR || form->op == OP_BARRIER) return ROLE_SECOND;
    bool is_alone = slot == 1 && form->slot_count == 2 && form->slots[1].count == 1;
    return is_alone && !trial->input_count ? ROLE_ALONE : trial->input_count;
}

static void add_result(Trial *trial, Text *stores, const char *name, unsigned bits, PtxType type) {
    if (bits == 128) {
        text_printf(stores, "mov.b128 {%%x, %%y}, %s;", name);
        add_result(trial, stores, "%x", 64, TYPE_B64);
        add_result(trial, stores, "%y", 64, TYPE_B64);
        return;
    }
    if (bits == 1) text_printf(stores, "selp.b64 %%t, 1, 0, %s;", name);
    if (bits == 8 && type == TYPE_S8) /* as it would be in a wider register */
        text_printf(stores, "cvt.s64.s8 %%t, %s; and.b64 %%t, %%t, 0xffff;", name);
    else if (bits > 1 && bits < 64)
        text_printf(stores, "cvt.u64.u%u %%t, %s;", bits, name);
    text_printf(stores, " st.global.b64 [%%to + %u], %s;\n", trial->output_count * trial->cases * 8,
                bits == 64 ? name : "%t");
    trial->outputs[trial->output_count++] = type;
}

static void write_operand(Trial *trial, unsigned index, Text *line, Text *stores) {
    const PtxForm *form = &trial->form;
    const PtxSlot *slot = &form->slots[index];
    bool has_braces = slot->count > 1 || is_matrix(form) || form->op >= OP_TEX;
    if (form->op == OP_TXQ || form->op == OP_SUQ) has_braces = false;
    if (has_braces) text_add(line, "{");
    for (unsigned i = 0; i < slot->count; i++) {
        if (i) text_add(line, ", ");
        if (!slot->is_destination) {
            PtxType type = is_matrix(form) ? content_type(form, index) : slot->type;
            write_source(trial, line, type, next_role(trial, index));
            continue;
        }
        char name[16];
        unsigned bits = register_bits(form, slot->type);
        snprintf(name, sizeof name, "%%r%u", trial->output_count);
        declare(&trial->code, bits, "r", trial->output_count);
        text_add(line, name);
        add_result(trial, stores, name, bits, slot->type);
    }
    if (has_braces) text_add(line, "}");
}

static bool mentions(const Recipe *recipe, const char *name) {
    return strstr(recipe->before, name) || strstr(recipe->after, name);
}

static void load_handle(Trial *trial) {
    PtxOp op = trial->form.op;
    if (op < OP_TEX || op > OP_SUQ) return;
    unsigned set = op == OP_SUST ? 2 : op == OP_SULD || op == OP_SUQ;
    bool is_linear = op == OP_TEX && trial->form.has[MOD_1d] && trial->form.types[1] == TYPE_S32;
    text_printf(&trial->code, ".reg .b64 %%handle; ld.global.b64 %%handle, [%%handles + %u];",
                8 * (is_linear ? LINEAR_HANDLE : set * GEOMETRY_COUNT + geometry_of(&trial->form)));
}

void write_trial(Trial *trial, bool with_options) {
    const PtxForm *form = &trial->form;
    const Recipe *recipe = find_recipe(form);
    trial->cases = recipe->cases;
    Text line = {0}, stores = {0};
    load_handle(trial);
    expand(trial, &line, recipe->before);
    text_printf(&line, " %s ", form->text);
    for (unsigned i = 0; i < form->slot_count; i++) {
        if (form->slots[i].is_optional && !with_options) continue;
        if (i) text_add(&line, form->slots[i].follows_bar ? "|" : ", ");
        if (recipe->operands[i])
            expand(trial, &line, recipe->operands[i]);
        else
            write_operand(trial, i, &line, &stores);
    }
    text_add(&line, ";\n");
    expand(trial, &line, recipe->after);

    if (mentions(recipe, "%result")) {
        expand(trial, &trial->code, ".reg $T %result; ");
        add_result(trial, &stores, "%result", ptx_types[form->types[0]].bits, form->types[0]);
    }
    if (mentions(recipe, "%x")) add_result(trial, &stores, "%x", 64, TYPE_B64);
    if (mentions(recipe, "%y")) add_result(trial, &stores, "%y", 64, TYPE_B64);
    text_printf(&trial->code, "mov.b64 %%x, 0;\n%s\n%s", text_string(&line), text_string(&stores));
    text_free(&line);
    text_free(&stores);
}

static void load_source(Batch *batch, Source source) {
    VEC_EACH (known, &batch->sources)
        if (known->type == source.type && known->role == source.role) return;
    char name[32];
    snprintf(name, sizeof name, "%s_", ptx_types[source.type].name);
    unsigned bits = ptx_types[source.type].bits, role = source.role;
    Text *ptx = &batch->ptx;
    declare(ptx, bits == 8 ? 16 : bits, name, role);
    size_t offset = batch->sources.count * MOST_CASES * 8;
    text_printf(ptx, "ld.global.b64 %%t, [%%in + %zu]; ", offset);
    if (bits == 1)
        text_printf(ptx, "setp.ne.b64 %%%s%u, %%t, 0;\n", name, role);
    else if (bits == 128)
        text_printf(ptx, "mov.b128 %%%s%u, {%%t, %%a};\n", name, role);
    else /* Not by cvt, after which NVIDIA's assembler takes a pair of halves from two words. */
        text_printf(ptx, "ld.global.b%u %%%s%u, [%%in + %zu];\n", bits == 8 ? 16 : bits, name, role,
                    offset);
    if (bits == 8)
        text_printf(ptx, ".reg .b8 %%byte_%s%u; cvt.u8.u64 %%byte_%s%u, %%t;\n", name, role, name,
                    role);
    if (!VEC_PUSH(&batch->sources, source)) give_up("out of memory");
}

void write_kernel(Batch *batch) {
    const PtxForm *form = &batch->trials[0].form;
    bool is_retired = (form->op == OP_SHFL || form->op == OP_VOTE) && !form->has[MOD_sync];
    text_printf(&batch->ptx, "%s\n%s",
                is_retired ? ".version 6.3\n.target sm_60" : ".version 8.5\n.target sm_90",
                preamble);
    if (ptx_opcodes[form->op].effect != EFFECT_PURE || form->op == OP_CVTA)
        text_add(&batch->ptx, fill_cells);
    for (unsigned i = 0; i < batch->count; i++)
        for (unsigned j = 0; j < batch->trials[i].input_count; j++)
            load_source(batch, batch->trials[i].inputs[j]);
    for (unsigned i = 0, column = 0; i < batch->count; column += batch->trials[i++].output_count)
        text_printf(&batch->ptx, "{ .reg .b64 %%to; add.s64 %%to, %%out, %u;\n%s}\n",
                    column * batch->cases * 8, text_string(&batch->trials[i].code));
    text_add(&batch->ptx, "ret;\n}\n");
}
