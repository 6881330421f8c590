#include "check/debug_info.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "base/toolkit.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MOST_INLINED = 64 };

/* The functions that hold an address, outermost first. All but the first were inlined. */
typedef struct {
    Dwarf_Die functions[MOST_INLINED];
    size_t count;
} Nest;

static Arena answers;

/* NULL for a file with no debugging information. */
static Dwarf *open_object(const char *path) {
    static Map objects;
    uint64_t key = hash_string((Hash){0}, path).low | 1;
    Dwarf *dwarf = map_get(&objects, key);
    int file = dwarf ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return dwarf;
    dwarf = dwarf_begin(file, DWARF_C_READ);
    if (dwarf && map_put(&objects, key, dwarf)) return dwarf;
    dwarf_end(dwarf);
    close(file);
    return NULL;
}

static bool find_nest(Dwarf_Die *parent, Dwarf_Addr address, Nest *nest) {
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (dwarf_haspc(&die, address) > 0) {
            if (tag != DW_TAG_lexical_block && nest->count < MOST_INLINED)
                nest->functions[nest->count++] = die;
            find_nest(&die, address, nest);
            return true;
        }
        /* A local class's functions lie within the function that declares it. */
        if (!nest->count && dwarf_haschildren(&die) > 0 && find_nest(&die, address, nest))
            return true;
    }
    return false;
}

static SourceLine line_in(Dwarf_Die *unit, const char *file, unsigned line) {
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (!file || !line) return (SourceLine){0};
    Text path = {0};
    if (file[0] != '/' && folder) text_printf(&path, "%s/", folder);
    text_add(&path, file);
    SourceLine found = {arena_strndup(&answers, text_string(&path), path.length), line};
    text_free(&path);
    return found;
}

static SourceLine line_of_address(Dwarf_Die *unit, Dwarf_Addr address) {
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int line = 0;
    if (!row || dwarf_lineno(row, &line) != 0) return (SourceLine){0};
    return line_in(unit, dwarf_linesrc(row, NULL, NULL), (unsigned)line);
}

static SourceLine line_of_call(Dwarf_Die *unit, Dwarf_Die *inlined) {
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (SourceLine){0};
    return line_in(unit, dwarf_filesrc(files, file, NULL, NULL), (unsigned)line);
}

/* A launch calls a stub that clang places at the kernel's definition. */
static bool is_launch_stub(Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    if (!name) name = dwarf_diename(function);
    return name && strstr(name, "__device_stub__");
}

/* clang writes no table of addresses, so each unit is asked. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit) {
    for (Dwarf_CU *at = NULL; dwarf && !dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL);)
        if (dwarf_haspc(unit, address) > 0) return true;
    return false;
}

static SourcePlace look_up(const char *object, Dwarf_Addr address) {
    SourcePlace place = {0};
    Dwarf_Die unit;
    if (!find_unit(open_object(object), address, &unit)) return place;
    Nest nest = {0};
    find_nest(&unit, address, &nest);
    SourceLine line = place.innermost = line_of_address(&unit, address);
    for (size_t depth = nest.count; depth-- && !place.own.file;) {
        Dwarf_Die *function = &nest.functions[depth];
        if (line.file && !is_library_file(line.file) && !is_launch_stub(function)) place.own = line;
        line = line_of_call(&unit, function);
    }
    return place;
}

SourcePlace debug_info_place(const char *object, uint64_t address) {
    static Map places;
    uint64_t key = hash_string((Hash){address, 0}, object).low | 1;
    SourcePlace *known = map_get(&places, key);
    if (known) return *known;
    SourcePlace place = look_up(object, address);
    if ((known = ARENA_ARRAY(&answers, SourcePlace, 1))) {
        *known = place;
        map_put(&places, key, known);
    }
    return place;
}
