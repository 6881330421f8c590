#include "cc/options.h"

#include "base/vec.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FILE_NESTING = 8, MAX_OPTIONS_FILES = 1024 };

typedef struct {
    Options *options;
    Diagnostic *diagnostic;
    unsigned nesting, files_read;
    const char *unknown; /* the first such flag: a later one may ask to forward it */
} Parser;

typedef enum { VALUE_NONE, VALUE_ONE, VALUE_LIST, VALUE_WORDS } ValueKind;

typedef struct Flag Flag;
typedef bool Action(Parser *parser, const Flag *flag, const char *value);

struct Flag {
    const char *name, *short_name;
    ValueKind value;
    Action *action;
    size_t number; /* the offset of a field of Options, or a Goal */
    const char *text;
    const char *help;
};

static bool parse_words(Parser *parser, const Words *words);

static void *field_of(const Parser *parser, const Flag *flag) {
    return (char *)parser->options + flag->number;
}

static bool bad_value(Parser *parser, const Flag *flag, const char *value, const char *wanted) {
    return diagnose(parser->diagnostic, "-%s does not take '%s' (it takes: %s)", flag->short_name,
                    value, wanted);
}

static bool set_goal(Parser *parser, const Flag *flag, const char *value) {
    (void)value;
    if (flag->number > parser->options->goal) parser->options->goal = (Goal)flag->number;
    return true;
}

static bool set_text(Parser *parser, const Flag *flag, const char *value) {
    if (flag->text) {
        Words choices = words_split(flag->text, " ");
        if (!words_contain(&choices, value)) return bad_value(parser, flag, value, flag->text);
    }
    *(const char **)field_of(parser, flag) = value;
    return true;
}

static bool set_boolean(Parser *parser, const Flag *flag, const char *value) {
    Words yes = words_split("true 1 on", " "), no = words_split("false 0 off", " ");
    if (value && !words_contain(&yes, value) && !words_contain(&no, value))
        return bad_value(parser, flag, value, "true false");
    *(bool *)field_of(parser, flag) = !value || words_contain(&yes, value);
    return true;
}

static bool append(Parser *parser, const Flag *flag, const char *value) {
    words_push(field_of(parser, flag), format("%s%s", flag->text, value));
    return true;
}

static bool expand(Parser *parser, const Flag *flag, const char *value) {
    (void)value;
    Words meaning = words_split(flag->text, " ");
    return parse_words(parser, &meaning);
}

static bool refuse(Parser *parser, const Flag *flag, const char *value) {
    (void)value;
    return diagnose(parser->diagnostic, "--%s is not supported: %s", flag->name, flag->text);
}

static bool list_dependencies(Parser *parser, const Flag *flag, const char *value) {
    parser->options->dependency_flag = format("-%s", flag->short_name);
    return ends_with(flag->short_name, "D") ||
           set_goal(parser, &(Flag){.number = GOAL_DEPENDENCIES}, value);
}

/* A comma begins another macro, unless it is escaped or inside quotes or brackets. */
static bool define_macros(Parser *parser, const Flag *flag, const char *value) {
    (void)flag;
    Text macro = {0};
    int depth = 0;
    bool quoted = false;
    for (const char *at = value;; at++) {
        bool name_follows = *at && (isalpha((unsigned char)at[1]) || at[1] == '_');
        if (!*at || (*at == ',' && !depth && !quoted && name_follows)) {
            words_push(&parser->options->macros, format("-D%s", text_finish(&macro)));
            if (!*at) return true;
            continue;
        }
        if (at[0] == '\\' && at[1] == ',') at++;
        quoted ^= *at == '"';
        depth += (strchr("({", *at) != NULL) - (strchr(")}", *at) != NULL);
        text_append(&macro, at, 1);
    }
}

bool is_in_nvidia_toolkit(const char *folder) {
    static const char *const homes[] = {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"};
    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        if (!starts_with(folder, homes[i])) continue;
        const char *rest = folder + strlen(homes[i]);
        rest += strspn(rest, "-.0123456789");
        if (*rest == '/' && !strstr(rest, "/samples")) return true;
    }
    return false;
}

/* Makefiles write out the toolkit's usual place. Heddle's own files stand in for it. */
static bool add_include(Parser *parser, const Flag *flag, const char *value) {
    if (!is_in_nvidia_toolkit(value))
        WORDS_ADD(&parser->options->includes, format("-%s", flag->short_name), value);
    return true;
}

static bool add_library_folder(Parser *parser, const Flag *flag, const char *value) {
    (void)flag;
    if (!is_in_nvidia_toolkit(value)) words_push(&parser->options->library_path, value);
    return true;
}

static bool add_library(Parser *parser, const Flag *flag, const char *value) {
    (void)flag;
    words_push(&parser->options->link_order, format("-l%s", value));
    return true;
}

static bool add_linker_flag(Parser *parser, const Flag *flag, const char *value) {
    (void)flag;
    words_push(&parser->options->link_order, format("-Wl,%s", value));
    return true;
}

static bool add_host_flag(Parser *parser, const Flag *flag, const char *value) {
    (void)flag;
    Options *options = parser->options;
    bool for_linker = starts_with(value, "-Wl,") || starts_with(value, "-l");
    words_push(for_linker ? &options->link_order : &options->host_flags, value);
    return true;
}

/* Heddle's warnings are clang's, so a build that is clean under nvcc need not be here. */
static bool ignore_warning_kinds(Parser *parser, const Flag *flag, const char *value) {
    (void)parser, (void)flag, (void)value;
    return true;
}

unsigned nearest_architecture(unsigned long number) {
    size_t i = COUNT_OF(architectures) - 1;
    while (i > 0 && architectures[i] > number) i--;
    return architectures[i];
}

static bool add_architecture(Parser *parser, const Flag *flag, const char *value) {
    Options *options = parser->options;
    /* Makefiles ask nvidia-smi for the number, and get none where there is no GPU. */
    if (strcmp(value, "native") == 0 || strcmp(value, "sm_") == 0 || strcmp(value, "compute_") == 0)
        return options->arch_native = true;
    if (strcmp(value, "all") == 0 || strcmp(value, "all-major") == 0) value = "sm_90";

    const char *digits = strchr(value, '_');
    bool known_kind =
        starts_with(value, "sm_") || starts_with(value, "compute_") || starts_with(value, "lto_");
    char *suffix = NULL;
    unsigned long number =
        known_kind && isdigit((unsigned char)digits[1]) ? strtoul(digits + 1, &suffix, 10) : 0;
    if (number < 10 || number > 999 || (suffix[0] && (suffix[1] || !strchr("af", suffix[0]))))
        return bad_value(parser, flag, value, "sm_NN compute_NN native all all-major");

    if (nearest_architecture(number) > options->arch) options->arch = nearest_architecture(number);
    options->arch_specific |= number == ARCH_NEWEST && suffix[0] == 'a';
    return true;
}

static bool add_generated_code(Parser *parser, const Flag *flag, const char *value) {
    Words parts = words_split(value, ",= ");
    for (size_t i = 0; i + 1 < parts.count; i++)
        if (strcmp(parts.items[i], "arch") == 0)
            return add_architecture(parser, flag, parts.items[i + 1]);
    return bad_value(parser, flag, value, "arch=compute_NN,code=sm_NN");
}

static bool set_standard(Parser *parser, const Flag *flag, const char *value) {
    static const char years[] = "98 03 0x 11 1y 14 1z 17 2a 20 2b 23";
    const char *plus = strstr(value, "++");
    Words known = words_split(years, " ");
    if ((!starts_with(value, "c++") && !starts_with(value, "gnu++")) ||
        !words_contain(&known, plus + 2))
        return bad_value(parser, flag, value, "c++03 c++11 c++14 c++17 c++20 c++23");
    parser->options->standard = plus + 2;
    return true;
}

static bool set_machine(Parser *parser, const Flag *flag, const char *value) {
    if (strcmp(value, "64") == 0) return true;
    if (strcmp(value, "32") == 0)
        return diagnose(parser->diagnostic, "-m32 is not supported: programs are 64-bit");
    return add_host_flag(parser, flag, format("-m%s", value));
}

static bool use_fast_math(Parser *parser, const Flag *flag, const char *value) {
    (void)flag;
    parser->options->fast_math = true;
    return expand(parser, &(Flag){.text = "-ftz=true -prec-div=false -prec-sqrt=false"}, value);
}

static bool read_options_file(Parser *parser, const Flag *flag, const char *value) {
    (void)flag;
    if (parser->nesting == MAX_FILE_NESTING || ++parser->files_read > MAX_OPTIONS_FILES)
        return diagnose(parser->diagnostic, "too many options files name each other, at '%s'",
                        value);
    const char *text = contents_of(value, NULL);
    if (!text) return diagnose(parser->diagnostic, "cannot read options file '%s': %m", value);
    Words words = words_split(text + (starts_with(text, "\xEF\xBB\xBF") ? 3 : 0), " \t\r\n");
    words_push(&parser->options->options_files, value);
    parser->nesting++;
    bool parsed = parse_words(parser, &words);
    parser->nesting--;
    return parsed;
}

#define GOAL(goal) set_goal, goal, NULL
#define TEXT(field) set_text, offsetof(Options, field), NULL
#define CHOICE(field, choices) set_text, offsetof(Options, field), choices
#define SWITCH(field) set_boolean, offsetof(Options, field), NULL
#define BOOLEAN SWITCH
#define APPEND(field, prefix) append, offsetof(Options, field), prefix
#define MEANS(others) expand, 0, others
#define REFUSE(reason) refuse, 0, reason
#define CALL(action) action, 0, NULL
#define IGNORE NULL, 0, NULL
#define FLAG(name, short_name, value, action, help) {name, short_name, VALUE_##value, action, help}

static const Flag flags[] = {
#include "cc/flags.def"
};

/* The flag that a word names, and its value when the word holds that too. */
static const Flag *find_flag(const char *word, const char **value) {
    const char *name = word + (word[1] == '-' ? 2 : 1);
    size_t length = strcspn(name, "=");
    *value = name[length] ? name + length + 1 : NULL;
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
        if ((strlen(flag->name) == length && starts_with(name, flag->name)) ||
            (strlen(flag->short_name) == length && starts_with(name, flag->short_name)))
            return flag;

    /* These may run into their value: -O3, -lm, -isystem/usr/include. */
    static const char *const joined[] = {"D", "U", "I", "L", "l", "O", "o", "m", "isystem", "MF"};
    if (word[1] == 't' && isdigit((unsigned char)word[2])) return find_flag("-t=0", value);
    for (size_t i = 0; i < COUNT_OF(joined); i++) {
        if (!starts_with(word + 1, joined[i])) continue;
        const Flag *flag = find_flag(format("-%s", joined[i]), value);
        *value = word + 1 + strlen(joined[i]);
        return flag;
    }
    return NULL;
}

static Words split_value(const Flag *flag, const char *value) {
    Words pieces = {0};
    if (flag->value == VALUE_WORDS) {
        /* nvcc hands these to a shell, so quotes come off twice. */
        Words parts = words_split(value, starts_with(value, "-Wl,") ? "" : ",");
        for (size_t i = 0; i < parts.count; i++) {
            Words words = words_split(parts.items[i], parts.items[i][0] == '/' ? "" : " \t");
            words_extend(&pieces, &words);
        }
    } else if (flag->value == VALUE_LIST && access(value, F_OK) != 0) {
        pieces = words_split(value, ",");
    } else {
        words_push(&pieces, value);
    }
    return pieces;
}

/* Flags that can only be the host compiler's are passed on without being asked. */
static bool is_host_flag(const char *word) {
    static const char *const prefixes[] = {"-W", "-f", "-g", "-pthread", "-pedantic", "-rdynamic"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(word, prefixes[i])) return true;
    return false;
}

/* Takes one flag or file, and moves `index` to its last word. */
static bool parse_word(Parser *parser, const Words *words, size_t *index) {
    const char *word = words->items[*index], *value;
    if (word[0] == '@') return read_options_file(parser, NULL, word + 1);
    if (word[0] != '-') {
        if (!word[0]) return true;
        words_push(&parser->options->files, word);
        words_push(&parser->options->link_order, word);
        return true;
    }
    const Flag *flag = find_flag(word, &value);
    if (!flag) {
        if (!parser->unknown && !is_host_flag(word)) parser->unknown = word;
        return add_host_flag(parser, NULL, word);
    }
    if (flag->value == VALUE_NONE) {
        if (value && flag->action != set_boolean)
            return diagnose(parser->diagnostic, "-%s takes no value", flag->short_name);
        return !flag->action || flag->action(parser, flag, value);
    }
    if (!value) {
        const char *next = *index + 1 < words->count ? words->items[*index + 1] : NULL;
        /* gcc's -Werror and -O, which stand alone, have the names of flags that do not. */
        bool alone = !next || next[0] == '-' || strchr(next, '.');
        if (alone && flag->action == ignore_warning_kinds) return true;
        if (alone && strcmp(word, "-O") == 0) return flag->action(parser, flag, "1");
        if (!next) return diagnose(parser->diagnostic, "%s needs a value", word);
        value = next;
        ++*index;
    }
    Words pieces = split_value(flag, value);
    for (size_t i = 0; flag->action && i < pieces.count; i++)
        if (!flag->action(parser, flag, pieces.items[i])) return false;
    return true;
}

static bool parse_words(Parser *parser, const Words *words) {
    for (size_t i = 0; i < words->count; i++)
        if (!parse_word(parser, words, &i)) return false;
    return true;
}

static bool parse_variable(Parser *parser, const char *name) {
    const char *text = getenv(name);
    Words words = words_split(text ? text : "", " \t\n");
    return parse_words(parser, &words);
}

bool options_parse(const Words *words, Options *options, Diagnostic *diagnostic) {
    *options = (Options){.host_compiler = getenv("NVCC_CCBIN"),
                         .cudart = "static",
                         .default_stream = "legacy",
                         .precise_division = true,
                         .precise_root = true,
                         .fuse_multiply_add = true};
    Parser parser = {.options = options, .diagnostic = diagnostic};
    if (!parse_variable(&parser, "NVCC_PREPEND_FLAGS") || !parse_words(&parser, words) ||
        !parse_variable(&parser, "NVCC_APPEND_FLAGS"))
        return false;
    if (parser.unknown && !options->forward_unknown)
        return diagnose(diagnostic, "unknown flag '%s'; heddle-cc --help lists them all",
                        parser.unknown);
    return true;
}

static void print_names(FILE *stream, const char *title, bool ignored) {
    int column = fprintf(stream, "\n%s", title);
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (flag->help || flag->action == refuse || !flag->action != ignored) continue;
        if (column + (int)strlen(flag->short_name) > 94) column = fprintf(stream, "\n ");
        column += fprintf(stream, " -%s", flag->short_name);
    }
    fputc('\n', stream);
}

void options_print_help(FILE *stream) {
    fputs("Usage: heddle-cc [FLAGS] FILE...\n"
          "Compiles CUDA, C and C++ for Heddle, with nvcc's command line.\n\n",
          stream);
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (!flag->help) continue;
        const char *names = format("-%s, --%s%s", flag->short_name, flag->name,
                                   flag->value == VALUE_NONE ? "" : " VALUE");
        fprintf(stream, "  %-38s%s%s\n", names, strlen(names) < 38 ? "" : format("\n%40s", ""),
                flag->help);
    }
    print_names(stream, "Also understood:", false);
    print_names(stream, "Accepted, with no effect:", true);
}

void options_print_architectures(FILE *stream, const char *prefix) {
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        fprintf(stream, "%s%u\n", prefix, architectures[i]);
}
