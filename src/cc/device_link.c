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
static const char UNIT_MARK[] = "\177HEDDLE-UNIT-2";
static const char LINKED_MARK[] = "HEDDLE-LINKED-UNIT-";
static const char REGISTRATION[] = "__cudaRegisterLinkedBinary__nv_";

typedef struct {
    char mark[sizeof UNIT_MARK];
    HashName name; /* of the IR */
    DeviceTarget target;
    uint32_t ir_bytes;
} UnitHeader;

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
    image_write(image, &(Image){checked ? IMAGE_CHECKED : 0, ptx, strlen(ptx)});
    return !image->failed || build_error("out of memory");
}

bool unit_write(Text *unit, DeviceTarget target, const char *ir) {
    size_t size = strlen(ir);
    UnitHeader header;
    memset(&header, 0, sizeof header);
    memcpy(header.mark, UNIT_MARK, sizeof UNIT_MARK);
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

static bool take_units(Link *link, const char *file, const char *bytes, size_t size) {
    const char *end = bytes + size;
    for (const char *at = bytes; (at = find_mark(at, end, UNIT_MARK)); at++) {
        UnitHeader header = {0};
        size_t left = (size_t)(end - at);
        if (left >= sizeof header) memcpy(&header, at, sizeof header);
        if (left < sizeof header || header.ir_bytes > left - sizeof header)
            return build_error("the device code in '%s' is cut short", file);
        const char *name = format("%s%.32s", LINKED_MARK, header.name.text);
        if (words_contain(&link->linked_names, name) || words_contain(&link->unit_names, name))
            continue;
        const char *ir_file = build_temporary(link->build, file, ".ll");
        if (!build_write(ir_file, at + sizeof header, header.ir_bytes)) return false;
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
