#include "cc/device_link.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/image.h"
#include "base/vec.h"
#include "cc/managed.h"
#include "cc/ptx_output.h"
#include "cc/source_text.h"

#include <string.h>

/* Both marks are found by searching a file's bytes, which serves objects and archives alike. */
static const char UNIT_MARK[] = "\177HEDDLE-UNIT-"; /* and the version's digit */
static const char LINKED_MARK[] = "HEDDLE-LINKED-UNIT-";
static const char REGISTRATION[] = "__cudaRegisterLinkedBinary__nv_";

enum { UNIT_VERSION = 2 };

typedef struct {
    char mark[sizeof UNIT_MARK + 1];
    HashName name; /* of the IR */
    DeviceTarget target;
    uint32_t ir_bytes;
} UnitHeader;

/* Version 1. */
typedef struct {
    char mark[sizeof UNIT_MARK + 1];
    HashName name;
    uint16_t arch;
    bool arch_specific, checked, precise_division, precise_root, fuse_multiply_add;
    uint32_t ir_bytes;
} FirstUnitHeader;

typedef struct {
    Build *build;
    Words linked_names, unit_names, ir_files, registrations;
    DeviceTarget target;
} Link;

const char *read_ptx(const char *ptx_file, bool complete) {
    const char *ptx = build_read(ptx_file, NULL);
    if (ptx) ptx = ptx_output_define_traps(ptx);
    return ptx && ptx_output_check(ptx, complete) ? ptx_output_tidy(ptx) : NULL;
}

bool write_image(Text *image, const char *ptx, bool checked) {
    image_write(image, &(Image){checked ? IMAGE_CHECKED : 0, ptx, strlen(ptx), IMAGE_VERSION});
    return !image->failed || build_error("out of memory");
}

bool unit_write(Text *unit, DeviceTarget target, const char *ir) {
    size_t size = strlen(ir);
    UnitHeader header;
    memset(&header, 0, sizeof header);
    memcpy(header.mark, UNIT_MARK, sizeof UNIT_MARK);
    header.mark[strlen(UNIT_MARK)] = '0' + UNIT_VERSION;
    header.name = hash_name(hash_bytes((Hash){0}, ir, size));
    header.target = target;
    header.ir_bytes = (uint32_t)size;
    text_append(unit, &header, sizeof header);
    text_append(unit, ir, size);
    return !unit->failed || build_error("out of memory");
}

static const char *find_mark(const char *at, const char *end, const char *mark) {
    return memmem(at, (size_t)(end - at), mark, strlen(mark));
}

/* Adds each mark, with the hexadecimal digits that follow it. */
static void collect(const char *bytes, size_t size, const char *mark, Words *found) {
    for (const char *at = bytes; (at = find_mark(at, bytes + size, mark)); at++) {
        const char *word =
            copy_of(at, strlen(mark) + strspn(at + strlen(mark), "0123456789abcdef"));
        if (!words_contain(found, word)) words_push(found, word);
    }
}

/* One code generator serves all units, so it takes the choices that are safe for each. */
static void merge_target(DeviceTarget *all, DeviceTarget one) {
    if (one.arch > all->arch) all->arch = one.arch;
    all->arch_specific |= one.arch_specific;
    all->checked |= one.checked;
    all->optimised &= one.optimised;
    all->has_host_code |= one.has_host_code;
    all->precise_division |= one.precise_division;
    all->precise_root |= one.precise_root;
    all->fuse_multiply_add &= one.fuse_multiply_add;
}

/* Returns where the IR starts, or NULL after an error. */
static const char *read_unit(const char *file, const char *at, size_t left, UnitHeader *header) {
    int version = left > sizeof *header ? at[strlen(UNIT_MARK)] - '0' : UNIT_VERSION;
    size_t header_bytes = version == 1 ? sizeof(FirstUnitHeader) : sizeof *header;
    if (version != 1 && version != UNIT_VERSION) {
        build_error("the device code in '%s' is from a later Heddle", file);
        return NULL;
    }
    if (version == 1) {
        FirstUnitHeader first;
        memcpy(&first, at, sizeof first);
        header->name = first.name;
        header->ir_bytes = first.ir_bytes;
        header->target = (DeviceTarget){.arch = first.arch,
                                        .arch_specific = first.arch_specific,
                                        .checked = first.checked,
                                        .optimised = !first.checked,
                                        .precise_division = first.precise_division,
                                        .precise_root = first.precise_root,
                                        .fuse_multiply_add = first.fuse_multiply_add};
    } else if (left >= header_bytes) {
        memcpy(header, at, header_bytes);
    }
    if (left >= header_bytes && header->ir_bytes <= left - header_bytes) return at + header_bytes;
    build_error("the device code in '%s' is cut short", file);
    return NULL;
}

static bool take_units(Link *link, const char *file, const char *bytes, size_t size) {
    const char *end = bytes + size;
    for (const char *at = bytes; (at = find_mark(at, end, UNIT_MARK)); at++) {
        UnitHeader header = {0};
        const char *ir = read_unit(file, at, (size_t)(end - at), &header);
        if (!ir) return false;
        const char *name = format("%s%.32s", LINKED_MARK, header.name.text);
        if (words_contain(&link->linked_names, name) || words_contain(&link->unit_names, name))
            continue;
        const char *ir_file = build_temporary(link->build, file, ".ll");
        if (!build_write(ir_file, ir, header.ir_bytes)) return false;
        words_push(&link->unit_names, name);
        words_push(&link->ir_files, ir_file);
        merge_target(&link->target, header.target);
    }
    collect(bytes, size, REGISTRATION, &link->registrations);
    return true;
}

static bool make_image(Link *link, Text *image) {
    Build *build = link->build;
    const char *ir_file = build_temporary(build, "linked", ".ll");
    const char *ptx_file = build_temporary(build, "linked", ".ptx");
    Words command = {0};
    WORDS_ADD(&command, llvm_tool("llvm-link"), "-S", "--suppress-warnings", "-o", ir_file);
    words_extend(&command, &link->ir_files);
    if (!tool_run(build, &command) || !device_lower(build, link->target, ir_file, ptx_file))
        return false;
    const char *ptx = read_ptx(ptx_file, true), *ir = build_read(ir_file, NULL);
    if (!ptx || !ir) return false;
    Words managed = managed_variables(ir);
    return write_image(image, managed_mark_ptx(ptx, &managed), link->target.checked);
}

/* Each object's constructor calls a function of its own name, with a callback that registers the
 * object's kernels and variables. Here they are all one function. */
static const char REGISTRATION_SOURCE[] =
    "void **__cudaRegisterFatBinary(const void *);\n"
    "void __cudaRegisterFatBinaryEnd(void **), __cudaUnregisterFatBinary(void **);\n"
    "int atexit(void (*)(void));\n"
    "static const struct { int magic, version; const void *image, *unused; }\n"
    "    wrapper = {0x466243b1, 1, image, 0};\n"
    "static void **handle;\n"
    "static void unload(void) { __cudaUnregisterFatBinary(handle); }\n"
    "static void load(void (*register_unit)(void **)) {\n"
    "    if (!handle) handle = __cudaRegisterFatBinary(&wrapper), atexit(unload);\n"
    "    register_unit(handle);\n"
    "    __cudaRegisterFatBinaryEnd(handle);\n"
    "}\n";

static bool write_registration(Link *link, const char *source_file) {
    Text image = {0}, source = {0};
    if (!make_image(link, &image)) return false;
    text_add(&source, "static _Alignas(8) const char image[] = \"");
    for (const char *at = image.data; at < image.data + image.length; at++) {
        if (*at == ' ' || is_name_character(*at))
            text_append(&source, at, 1);
        else
            text_printf(&source, "\\%03o", (unsigned char)*at);
    }
    text_free(&image);
    text_printf(&source, "\";\n%s", REGISTRATION_SOURCE);
    for (size_t i = 0; i < link->registrations.count; i++)
        text_printf(&source,
                    "__attribute__((weak, visibility(\"hidden\"), alias(\"load\"))) "
                    "void %s(void (*)(void **));\n",
                    link->registrations.items[i]);
    for (size_t i = 0; i < link->unit_names.count; i++)
        text_printf(&source, "__attribute__((used)) static const char linked%zu[] = \"%s\";\n", i,
                    link->unit_names.items[i]);
    size_t size = source.length;
    return build_write(source_file, text_finish(&source), size);
}

bool device_link(Build *build, const Words *files, const char *object, bool *needed) {
    Link link = {.build = build, .target = {.optimised = true, .fuse_multiply_add = true}};
    /* What is linked already is known only when all files have been seen. */
    Words with_units = {0};
    for (size_t i = 0, size; i < files->count; i++) {
        char *bytes = file_read(files->items[i], &size, NULL);
        if (!bytes) continue;
        collect(bytes, size, LINKED_MARK, &link.linked_names);
        if (find_mark(bytes, bytes + size, UNIT_MARK)) words_push(&with_units, files->items[i]);
        free(bytes);
    }
    for (size_t i = 0, size; i < with_units.count; i++) {
        const char *bytes = contents_of(with_units.items[i], &size);
        if (bytes && !take_units(&link, with_units.items[i], bytes, size)) return false;
    }

    const char *source_file = "/dev/null";
    if (link.unit_names.count) {
        *needed = true;
        source_file = build_temporary(build, "linked", ".c");
        if (!write_registration(&link, source_file)) return false;
    }
    Words command = {0};
    WORDS_ADD(&command, llvm_tool("clang"), "-x", "c", "-fPIC", "-w", "-c", source_file, "-o",
              object);
    return !*needed || tool_run(build, &command);
}
