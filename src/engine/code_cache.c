/* An entry is a shared object, named by the hash of all that went into it and followed by a seal:
 * the hash of that name and its bytes. Entries appear whole, by renaming, and never change. */
#include "engine/code_cache.h"

#include "base/cache_folder.h"
#include "base/file.h"
#include "base/machine.h"
#include "base/process.h"
#include "base/settings.h"
#include "base/text.h"
#include "base/toolkit.h"
#include "engine/window.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CACHE_BYTES = 256 << 20 };

/* The command line of heddle-jit. */
typedef struct {
    Text kernel;
    char cpu[64], block[64];
    const char *words[12];
} JitCommand;

static void describe_command(JitCommand *command, const char *jit, const CodeRequest *request) {
    const char **word = command->words;
    *word++ = jit;
    text_printf(&command->kernel, "--kernel=%s", request->kernel);
    *word++ = text_string(&command->kernel);
    if (request->block_size[0]) {
        snprintf(command->block, sizeof command->block, "--block=%u,%u,%u", request->block_size[0],
                 request->block_size[1], request->block_size[2]);
        *word++ = command->block;
    }
    if (settings()->cpu) {
        snprintf(command->cpu, sizeof command->cpu, "--cpu=%s", settings()->cpu);
        *word++ = command->cpu;
    }
    if (!settings()->shapes) *word++ = "--no-shapes";
    if (window_territories.bits) *word++ = "--several-devices";
    if (request->checked) *word++ = "--checked";
    *word++ = "--output=-";
    *word++ = "-";
    *word = NULL;
}

static Hash key_of(const JitCommand *command, const CodeRequest *request) {
    struct stat jit = {0};
    stat(command->words[0], &jit);
    int64_t build[] = {jit.st_size, jit.st_mtim.tv_sec, jit.st_mtim.tv_nsec};
    MachineIdentity machine = machine_identity();
    Hash key = hash_bytes(request->ptx_hash, build, sizeof build);
    key = hash_bytes(key, &machine, sizeof machine);
    for (const char *const *word = command->words + 1; *word; word++) key = hash_string(key, *word);
    return key;
}

static bool read_into(Text *bytes, const char *path) {
    text_free(bytes);
    bytes->data = file_read(path, &bytes->length, NULL);
    bytes->capacity = bytes->length;
    return bytes->length != 0;
}

static bool is_sealed(const Text *entry, Hash key) {
    if (entry->length <= sizeof key) return false;
    Hash seal = hash_bytes(key, entry->data, entry->length - sizeof seal);
    return !memcmp(&seal, entry->data + entry->length - sizeof seal, sizeof seal);
}

/* ---- Files in memory, so that compiling needs no disk ---- */

typedef struct {
    int descriptor;
    char path[40];
} MemoryFile;

static MemoryFile memory_file(void) {
    MemoryFile file = {.descriptor = memfd_create("heddle-kernel", MFD_CLOEXEC)};
    /* The program may have closed its standard streams, whose numbers the child needs. */
    if (file.descriptor >= 0 && file.descriptor <= STDERR_FILENO) {
        int low = file.descriptor;
        file = memory_file();
        close(low);
    }
    snprintf(file.path, sizeof file.path, "/proc/thread-self/fd/%d", file.descriptor);
    return file;
}

static void close_file(MemoryFile *file) {
    if (file->descriptor >= 0) close(file->descriptor);
}

static bool compile(const JitCommand *command, const CodeRequest *request, Text *bytes,
                    Diagnostic *diagnostic) {
    MemoryFile ptx = memory_file(), object = memory_file(), errors = memory_file();
    int status = PROCESS_NOT_STARTED;
    if (ptx.descriptor < 0 || errors.descriptor < 0 || object.descriptor < 0)
        diagnose(diagnostic, "cannot create a file in memory: %m");
    else if (file_write(ptx.path, request->ptx, request->ptx_length, diagnostic))
        status = process_run_unseen(
            command->words, (ProcessStreams){ptx.descriptor, object.descriptor, errors.descriptor},
            diagnostic);
    char *message = file_read(errors.path, NULL, NULL);
    bool silent = !message || !*message;
    bool compiled =
        (status == 0 || (status == PROCESS_STATUS_LOST && silent)) && read_into(bytes, object.path);
    if (!compiled && silent)
        diagnose(diagnostic, "heddle-jit ended with status %d", status);
    else if (!compiled)
        diagnose(diagnostic, "%.*s", (int)strcspn(message, "\n"), message);
    free(message);
    close_file(&ptx);
    close_file(&object);
    close_file(&errors);
    return compiled;
}

static bool find_or_compile(const JitCommand *command, const CodeRequest *request,
                            const char *folder, CodeFile *file, Diagnostic *diagnostic) {
    Hash key = key_of(command, request);
    Text *entry = &file->bytes;
    if (folder) text_printf(&file->path, "%s/%s.so", folder, hash_name(key).text);
    const char *path = file->path.data;
    if (path && read_into(entry, path) && is_sealed(entry, key)) {
        cache_folder_touch(path);
        return true;
    }
    if (!compile(command, request, entry, diagnostic)) return false;
    if (!path) return true;
    Hash seal = hash_bytes(key, entry->data, entry->length);
    text_append(entry, &seal, sizeof seal);
    cache_folder_trim(folder, CACHE_BYTES);
    if (!file_publish(path, entry->data, entry->length, NULL)) text_free(&file->path);
    return true;
}

bool code_find(const CodeRequest *request, CodeFile *file, Diagnostic *diagnostic) {
    char *jit = toolkit_path("libexec/heddle-jit");
    if (!jit) return diagnose(diagnostic, "the folder 'heddle' is not beside libheddle");
    JitCommand command = {0};
    describe_command(&command, jit, request);
    char *folder = cache_folder_open("kernels");
    bool found = find_or_compile(&command, request, folder, file, diagnostic);
    free(folder);
    text_free(&command.kernel);
    free(jit);
    return found;
}

void code_file_free(CodeFile *file) {
    text_free(&file->bytes);
    text_free(&file->path);
}

/* ---- Loading ---- */

/* Another thread may have made the link map, under a lock that ThreadSanitizer cannot see. */
__attribute__((no_sanitize("thread"))) static bool open_library(const char *path,
                                                                LoadedCode *code) {
    struct link_map *map;
    if (!(code->library = dlopen(path, RTLD_NOW | RTLD_LOCAL))) return false;
    if (dlinfo(code->library, RTLD_DI_LINKMAP, &map) == 0) {
        code->start = map->l_addr;
        code->end = (uintptr_t)map->l_ld;
        code->info = dlsym(code->library, KERNEL_INFO_SYMBOL);
    }
    if (!code->info) dlclose(code->library);
    return code->info != NULL;
}

bool code_load(const CodeFile *file, LoadedCode *code, Diagnostic *diagnostic) {
    *code = (LoadedCode){.descriptor = -1};
    /* A file with a name gives debuggers and profilers the kernel's symbol. */
    if (file->path.data && open_library(file->path.data, code)) return true;

    /* The loader knows a library by its path, so the descriptor must stay taken. */
    MemoryFile copy = memory_file();
    if (file_write(copy.path, file->bytes.data, file->bytes.length, diagnostic) &&
        open_library(copy.path, code)) {
        code->descriptor = copy.descriptor;
        return true;
    }
    close_file(&copy);
    return diagnose(diagnostic, "cannot load the compiled code: %s", dlerror() ?: "no kernel");
}

void code_unload(LoadedCode *code) {
    if (!code->info) return;
    dlclose(code->library);
    if (code->descriptor >= 0) close(code->descriptor);
}
