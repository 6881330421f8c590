#include "cc/remedies.h"

#include "cc/source_text.h"
#include "cc/words.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

static bool drop_unroll_at(Source *source, const char *line) {
    line += strspn(line, " \t");
    if (*line != '#' || !skip_tokens(line, "# pragma unroll")) return false;
    overwrite(source, line, line + strcspn(line, "\r\n"), "");
    return true;
}

/* nvcc only warns of an unroll count that is no positive constant, or of a second pragma. */
static void drop_bad_unroll(Source *source, const char *at) {
    drop_unroll_at(source, line_start(source, at));
}

static void drop_loopless_unroll(Source *source, const char *at) {
    drop_unroll_at(source, line_start(source, before_blanks(source, at)));
}

/* #define UNROLL #pragma unroll */
static void respell_pragma(Source *source, const char *at) {
    const char *words = *at == '#' ? skip_tokens(at, "# pragma") : NULL;
    if (!words) return;
    overwrite(source, at, words, "");
    insert(source, at, "__HEDDLE_PRAGMA(");
    insert(source, before_blanks(source, words + strcspn(words, "\r\n")), ")");
}

/* extern "C"__global__ */
static void part_from_literal(Source *source, const char *at) {
    if (is_name_character(*at)) insert(source, at, " ");
}

/* auto release = [&](float *p) {...}; outside any function, where there is nothing to capture. */
static void drop_capture(Source *source, const char *at) {
    if (*at == '&' || *at == '=') overwrite(source, at, at + 1, "");
}

static void give_main_a_type(Source *source, const char *at) {
    if (skip_tokens(at, "main (")) insert(source, at, "int ");
}

/* main(unsigned argc, char *argv) */
static void retype_main(Source *source, const char *at) {
    const char *first = skip_tokens(at, "main (");
    if (!first) return;
    const char *comma = first + strcspn(first, ",)"), *star = skip_tokens(comma, ", char *");
    if (skip_tokens(first, "unsigned"))
        replace_word(source, first, comma, "unsigned",
                     skip_tokens(first, "unsigned int") ? "" : "int");
    if (star && *skip_blanks(skip_name(skip_blanks(star))) == ')') insert(source, star, "*");
}

static bool mentions(const char *start, const char *end, const char *word) {
    return start < end && memmem(start, (size_t)(end - start), word, strlen(word));
}

/* nvcc gives a function the execution spaces of all its declarations together. */
static void merge_spaces(Source *source, const char *at) {
    insert(source, declaration_start(source, at), "__host__ __device__ ");
}

static void declare_as_kernel(Source *source, const char *at) {
    const char *start = declaration_start(source, at);
    if (!mentions(start, at, "__global__") && !mentions(start, at, "__device__"))
        insert(source, start, "__global__ ");
}

static void inherit_device_space(Source *source, const char *at) {
    const char *start = declaration_start(source, at);
    if (!mentions(start, at, "__device__") && !mentions(start, at, "__host__"))
        insert(source, start, "__device__ ");
}

/* nvcc ignores the execution space of a member that is "= default". */
static void default_on_both_sides(Source *source, const char *at) {
    if (mentions(at, at + strcspn(at, ";{"), "default")) merge_spaces(source, at);
}

/* nvcc evaluates a __device__ constexpr function wherever a constant is due. */
static void evaluate_on_both_sides(Source *source, const char *at) {
    const char *start = declaration_start(source, at);
    if (mentions(start, at, "constexpr") && !mentions(start, at, "__host__"))
        merge_spaces(source, at);
}

/* asm("..." :: "r"(value) "l"(address)) */
static void part_asm_operands(Source *source, const char *at) {
    const char *statement = at, *before = before_blanks(source, at);
    while (statement > source->code && !strchr(";{}", statement[-1])) statement--;
    if (source->text[at - source->code] == '"' && mentions(statement, at, "asm") &&
        before[-1] == ')')
        insert(source, at, ",");
}

/* A class's own name on a member, inside the class. */
static void drop_qualifier(Source *source, const char *at) {
    const char *colons = before_blanks(source, at - (at > source->code && at[-1] == '~')) - 2;
    if (colons > source->code && starts_with(colons, "::"))
        overwrite(source, name_start(source, colons), colons + 2, "");
}

/* tile.load<4>(p), where the tile's type is a template's parameter. The error is at the member's
 * name, or somewhere before it. */
static void mark_member_template(Source *source, const char *at) {
    const char *end = at + strcspn(at, ";");
    for (; at < end; at++) {
        if (name_start(source, at) != at || !is_name_character(*at)) continue;
        const char *before = before_blanks(source, at);
        bool is_member =
            before > source->code + 1 &&
            (before[-1] == '.' || starts_with(before - 2, "::") || starts_with(before - 2, "->"));
        if (!is_member || *skip_blanks(skip_name(at)) != '<') continue;
        insert(source, at, "template ");
        return;
    }
}

/* NVRTC has no system headers, so its programs define int64_t and its kin for themselves. */
static void drop_typedef(Source *source, const char *at) {
    const char *start = declaration_start(source, at), *end = at + strcspn(at, ";\n");
    if (!mentions(start, end, "\n")) overwrite(source, start, end, "");
}

/* asm("mov.u32 %0, %laneid;" : ...): nvcc lets a register's name have one percent sign. */
static void double_percents(Source *source, const char *at) {
    const char *end = at + strcspn(at, ";");
    for (at = line_start(source, at); at < end; at++) {
        const char *sign = source->text + (at - source->code);
        if (*sign != '%' || *at == '%') continue;
        if (sign[1] == '%')
            at++;
        else if (isalpha((unsigned char)sign[1]) || sign[1] == '_')
            insert(source, at, "%");
    }
}

/* nvcc skips the constructor of a __shared__ variable. The declaration becomes that of its type. */
static void skip_shared_constructor(Source *source, const char *at) {
    const char *start = declaration_start(source, at), *end = at + strcspn(at, ";={(");
    if (*end != ';' || !mentions(start, at, "__shared__")) return;
    replace_word(source, start, at, "__shared__", "typedef");
    replace_word(source, start, at, "static ", "");
    insert(source, skip_name(at), "__type");
    insert(source, end + 1, format("__HEDDLE_UNCONSTRUCTED(%s);", name_at(at)));
}

/* texture<float, 2> image; which the headers keep out of the global namespace. */
static void qualify_reference(Source *source, const char *at) {
    if (skip_tokens(at, "texture <") || skip_tokens(at, "surface <"))
        insert(source, at, "__heddle::");
}

/* __shared__ alignas(16) float tile[64]; */
static void respell_alignas(Source *source, const char *at) {
    if (skip_tokens(at, "alignas (")) insert(source, at, "__heddle_");
}

/* __device__ [[nodiscard]] int size(); */
static void drop_attributes(Source *source, const char *at) {
    if (skip_tokens(at, "[ [")) overwrite(source, at, skip_brackets(at), "");
}

/* __device__ __shared__ float tile[64]; in a function. */
static void drop_device_from_shared(Source *source, const char *at) {
    const char *start = declaration_start(source, at), *end = at + strcspn(at, ";");
    if (mentions(start, end, "__shared__") && !mentions(start, at, "("))
        replace_word(source, start, end, "__device__", "");
}

/* void sum(__shared__ float *tile), as the first GPUs wanted it. */
static void drop_parameter_space(Source *source, const char *at) {
    const char *start = at, *end = at + strcspn(at, ",);");
    while (start > source->code && !strchr("(,;{}", start[-1])) start--;
    if (*end == ';' || start == source->code || !strchr("(,", start[-1])) return;
    replace_word(source, start, end, "__constant__", "");
    replace_word(source, start, end, "__device__", "");
}

/* extern __shared__ float tile[64]; which nvcc takes as a definition, since it has a size. */
static void define_shared(Source *source, const char *at) {
    replace_word(source, line_start(source, declaration_start(source, at)), at, "extern", "");
}

/* The name of the array in one of whose bounds this place is. */
static const char *array_name(const Source *source, const char *at) {
    for (int depth = 1; at > source->code; at--) {
        if (!depth && is_name_character(at[-1])) break;
        depth += (at[-1] == ']') - (at[-1] == '[');
    }
    return name_start(source, at);
}

/* int counts[n] = {0}; The initialiser moves to a declarator of its own. */
static void initialise_array(Source *source, const char *bound) {
    const char *at = array_name(source, bound);
    const char *equals = skip_blanks(skip_name(at));
    while (*equals == '[') equals = skip_blanks(skip_brackets(equals));
    const char *open = *equals == '=' ? skip_blanks(equals + 1) : equals;
    if (*open != '{') return;
    const char *end = skip_brackets(open), *name = name_at(at);
    bool zeroes = open + strspn(open, "{}0.f, \t\r\n") >= end;
    overwrite(source, equals, open, "");
    insert(source, open,
           format(", *%s__initialised = __HEDDLE_%s_ARRAY(%s, ", name, zeroes ? "CLEAR" : "FILL",
                  name));
    insert(source, end, ")");
}

/* float tile[int(side)], where side is a const float: a constant to nvcc, though not to C++. */
static void fold_bound(Source *source, const char *at) {
    const char *open = *at == '[' ? at : before_blanks(source, at) - 1;
    if (open < source->code || *open != '[' || skip_tokens(open, "[ __HEDDLE_FOLD")) return;
    insert(source, open + 1, "__HEDDLE_FOLD(");
    insert(source, skip_brackets(open) - 1, ")");
}

static bool is_case_label(const Source *source, const char *at) {
    return name_start(source, at) == at && is_name_character(*at) &&
           (skip_tokens(at, "case") || skip_tokens(at, "default :"));
}

/* case 0: int x = 1; ... case 1: which nvcc allows in device code. The statements from the variable
 * to the next label become a block. */
static void enclose_case(Source *source, const char *at) {
    const char *start = declaration_start(source, at), *end = start;
    while (*end && *end != '}' && !is_case_label(source, end))
        end = *end == '{' ? skip_brackets(end) : end + 1;
    if (!is_case_label(source, end)) return;
    insert(source, start, "{");
    insert(source, end, format("}/*%td*/", start - source->code));
}

/* (unsigned)pointer, which nvcc allows in device code. */
static void narrow_address(Source *source, const char *at) {
    if (*at == '(')
        insert(source, skip_brackets(at), "(__UINTPTR_TYPE__)");
    else if (skip_tokens(at, "reinterpret_cast"))
        overwrite(source, at, skip_name(at), "__heddle::narrow");
}

/* pointer > 0, which nvcc allows in device code. */
static void compare_as_pointers(Source *source, const char *at) {
    const char *zero = skip_blanks(at + strspn(at, "<>="));
    if (!skip_tokens(zero, "0") && !skip_tokens(zero, "NULL")) return;
    insert(source, zero, "(const volatile void *)");
}

/* buffer + 16, where the buffer is a void *. */
static void count_in_bytes(Source *source, const char *at) {
    if ((*at != '+' && *at != '-') || at[1] == *at) return;
    if (at[1] == '=')
        insert(source, at + 2, "__heddle::ByteStep() =");
    else
        insert(source, at, "+ __heddle::InBytes() ");
}

/* float (*rows)[n] = (float (*)[n])malloc(...); To clang, no two such types are the same. */
static void convert_to_own_type(Source *source, const char *at) {
    const char *equals = at + strcspn(at, "=;");
    if (*equals == '=') insert(source, equals + 1, format("(__typeof__(%s))", name_at(at)));
}

static void return_a_value(Source *source, const char *at) {
    if (skip_tokens(at, "return ;")) insert(source, skip_name(at), " {}");
}

static bool is_builtin_variable(const char *at) {
    Words names = words_split("threadIdx blockIdx blockDim gridDim", " ");
    return words_contain(&names, name_at(at));
}

/* The built-in variables only convert to uint3 and dim3. Where one is used whole and that is not
 * enough, it becomes a copy of the type that it has under nvcc. */
static void copy_builtin_variables(Source *source, const char *at) {
    const char *end = at + strcspn(at, ";{");
    for (at = declaration_start(source, at); at < end; at++) {
        if (name_start(source, at) != at || !is_builtin_variable(at)) continue;
        const char *before = before_blanks(source, at), *after = skip_blanks(skip_name(at));
        if (before > source->code && strchr("=(,+-*/", before[-1]) && strchr(",);+-*/", *after) &&
            !skip_tokens(name_start(source, before - 1), "__heddle_copy"))
            insert(source, at, "__heddle_copy("), insert(source, skip_name(at), ")");
    }
}

/* auto index = threadIdx; index.x++; */
static void copy_deduced_variables(Source *source, const char *at) {
    (void)at;
    for (const char *word = source->code; (word = strstr(word, "auto")); word++)
        if (skip_tokens(word, "auto")) copy_builtin_variables(source, word);
}

/* Names that CUDA removed. They are not declared, since programs now use them for their own. */
static void modernise_name(Source *source, const char *at) {
    Words names = words_split("syncthreads saturate mul24 umul24 mulhi mul64hi int_as_float "
                              "float_as_int uint_as_float float_as_uint",
                              " ");
    if (!words_contain(&names, name_at(at)) || *skip_blanks(skip_name(at)) != '(') return;
    insert(source, at, "__");
    if (skip_tokens(at, "saturate")) insert(source, skip_name(at), "f");
}

typedef struct {
    const char *error; /* a pattern, as for file names */
    const char *note;  /* a part of the text of a note to it; NULL for the error's own place */
    void (*mend)(Source *source, const char *at);
} Remedy;

#define PREVIOUS "previous declaration"
#define IN_MACRO "expanded from macro"

static const Remedy remedies[] = {
    {"*", NULL, drop_bad_unroll},
    {"*loop to follow '#pragma unroll'*", NULL, drop_loopless_unroll},
    {"*expected expression*", IN_MACRO, respell_pragma},
    {"*user-defined suffix cannot be used here*", NULL, part_from_literal},
    {"*non-local lambda expression cannot have a capture-default*", NULL, drop_capture},
    {"*a type specifier is required*", NULL, give_main_a_type},
    {"* parameter of 'main' *", NULL, retype_main},
    {"*__global__* cannot overload *", NULL, declare_as_kernel},
    {"*__global__* cannot overload *", PREVIOUS, declare_as_kernel},
    {"* cannot overload __global__*", NULL, declare_as_kernel},
    {"* cannot overload __global__*", PREVIOUS, declare_as_kernel},
    {"error: __[hd]* cannot overload __[hd]*", NULL, merge_spaces},
    {"error: __[hd]* cannot overload __[hd]*", PREVIOUS, merge_spaces},
    {"*out-of-line definition of*", NULL, inherit_device_space},
    {"*out-of-line definition of*", "nearly matches", inherit_device_space},
    {"*no function template matches function template spec*", NULL, inherit_device_space},
    {"*no matching constructor*", "not viable: call to __", default_on_both_sides},
    {"*no viable overloaded '='*", "not viable: call to __", default_on_both_sides},
    {"*reference to __* function*", "declared here", default_on_both_sides},
    {"*no matching *function for call*", "not viable: call to __device__ function from __host__",
     evaluate_on_both_sides},
    {"*expected ')'*", NULL, part_asm_operands},
    {"*extra qualification on member*", NULL, drop_qualifier},
    {"*'template' keyword*", NULL, mark_member_template},
    {"*reference to overloaded function could not be resolved*", NULL, mark_member_template},
    {"*reference to non-static member function must be called*", NULL, mark_member_template},
    {"*invalid % escape in inline assembly*", NULL, double_percents},
    {"*invalid % escape in inline assembly*", IN_MACRO, double_percents},
    {"*initialization is not supported for __shared__*", NULL, skip_shared_constructor},
    {"*no matching constructor for initialization*", NULL, skip_shared_constructor},
    {"*not allowed on non-static local variables*", NULL, drop_device_from_shared},
    {"*not allowed on non-static local variables*", NULL, drop_parameter_space},
    {"*cannot be 'extern'*", NULL, define_shared},
    {"*no template named*", NULL, qualify_reference},
    {"*no template named*", IN_MACRO, qualify_reference},
    {"*an attribute list cannot appear here*", NULL, respell_alignas},
    {"*'alignas' attribute cannot be applied to types*", NULL, respell_alignas},
    {"*an attribute list cannot appear here*", NULL, drop_attributes},
    {"*cannot use variable-length arrays*", NULL, fold_bound},
    {"*variable-sized object may not be initialized*", NULL, initialise_array},
    {"*cannot jump from switch statement*", "jump bypasses", enclose_case},
    {"*cast from pointer to smaller type*", NULL, narrow_address},
    {"*cast from pointer to smaller type*", IN_MACRO, narrow_address},
    {"*ordered comparison between pointer and zero*", NULL, compare_as_pointers},
    {"*arithmetic on*pointer* to void*", NULL, count_in_bytes},
    {"*arithmetic on*pointer* to void*", IN_MACRO, count_in_bytes},
    {"*cannot initialize a variable of type '*([*])[[][a-zA-Z_]*' with an rvalue*", NULL,
     convert_to_own_type},
    {"*should return a value*", NULL, return_a_value},
    {"*__heddle_*", NULL, copy_builtin_variables},
    {"*is ambiguous*", NULL, copy_builtin_variables},
    {"*no matching function*", NULL, copy_builtin_variables},
    {"*no setter defined for property*", NULL, copy_deduced_variables},
    {"*use of undeclared identifier*", NULL, modernise_name},
    {"*use of undeclared identifier*", IN_MACRO, modernise_name},
};

static bool applies(const Remedy *remedy, const Message *message) {
    bool is_note = message->text != message->error;
    return fnmatch(remedy->error, message->error, 0) == 0 &&
           (remedy->note ? is_note && strstr(message->text, remedy->note) : !is_note);
}

void apply_remedies(Source *source, const Message *message, bool for_nvrtc) {
    static const Remedy of_nvrtc = {"*redefinition with different types*", NULL, drop_typedef};
    const char *at = source_place(source, message->line, message->column);
    if (!at) return;
    for (const Remedy *remedy = remedies; remedy < remedies + COUNT_OF(remedies); remedy++)
        if (applies(remedy, message)) remedy->mend(source, at);
    if (for_nvrtc && applies(&of_nvrtc, message)) of_nvrtc.mend(source, at);
}
