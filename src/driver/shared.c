#include "driver/shared.h"

#include "base/diagnostic.h"
#include "engine/window.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

struct Shared {
    LIST_ENTRY(Shared) link;
    unsigned references;
    int descriptor;
    uint64_t inode, address, size;
    bool owns_address;
};

static LIST_HEAD(, Shared) all;

/* Takes over the descriptor. With no address, it finds one. */
static CUresult map_file(int descriptor, uint64_t address, size_t size, Shared **result) {
    struct stat file;
    Shared *shared = malloc(sizeof *shared);
    uint64_t place = address ?: window_map(size, WINDOW_RESERVED);
    if (shared && place && fstat(descriptor, &file) == 0 &&
        mmap(window_bytes(place), size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, descriptor,
             0) != MAP_FAILED) {
        *shared = (Shared){.references = 1,
                           .descriptor = descriptor,
                           .inode = file.st_ino,
                           .address = place,
                           .size = size,
                           .owns_address = !address};
        LIST_INSERT_HEAD(&all, shared, link);
        *result = shared;
        return CUDA_SUCCESS;
    }
    if (place && !address) window_unmap(place, size);
    close(descriptor);
    free(shared);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

static bool fill_file(int descriptor, const char *contents, size_t size) {
    for (ssize_t written; contents && size; contents += written, size -= written)
        if ((written = write(descriptor, contents, size)) <= 0) return false;
    return true;
}

static CUresult create_file(uint64_t address, size_t size, Shared **shared) {
    /* Passing this limit would end the process by a signal. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
        complain("sharing memory between processes takes a file of %zu bytes; see ulimit -f", size);
        return CUDA_ERROR_OPERATING_SYSTEM;
    }
    int descriptor = memfd_create("heddle-shared", MFD_CLOEXEC);
    if (descriptor < 0) return CUDA_ERROR_OPERATING_SYSTEM;
    if (ftruncate(descriptor, (off_t)size) == 0 &&
        fill_file(descriptor, address ? window_bytes(address) : NULL, size))
        return map_file(descriptor, address, size, shared);
    close(descriptor);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult shared_create(size_t size, Shared **shared) { return create_file(0, size, shared); }

CUresult shared_export(uint64_t address, size_t size, Shared **shared) {
    LIST_FOREACH (*shared, &all, link)
        if ((*shared)->address == address) break;
    if (!*shared) return create_file(address, size, shared);
    (*shared)->references++;
    return CUDA_SUCCESS;
}

static Shared *find_open(const SharedName *name) {
    Shared *shared;
    LIST_FOREACH (shared, &all, link)
        if (shared->inode == name->inode && shared->size == name->file_size) break;
    return shared;
}

CUresult shared_open(const SharedName *name, Shared **shared) {
    REQUIRE(name->size && name->size <= name->file_size &&
            name->offset <= name->file_size - name->size);
    if (name->process == getpid()) return CUDA_ERROR_INVALID_CONTEXT;
    if ((*shared = find_open(name))) {
        (*shared)->references++;
        return CUDA_SUCCESS;
    }
    /* The number may since have gone to another file, which must not even be opened. */
    char path[64];
    struct stat file;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", name->process, name->descriptor);
    if (stat(path, &file) != 0 || file.st_nlink || file.st_ino != name->inode ||
        (uint64_t)file.st_size != name->file_size)
        return CUDA_ERROR_INVALID_HANDLE;
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    return descriptor < 0 ? CUDA_ERROR_MAP_FAILED
                          : map_file(descriptor, 0, name->file_size, shared);
}

void shared_drop(Shared *shared) {
    if (--shared->references) return;
    if (shared->owns_address) window_unmap(shared->address, shared->size);
    close(shared->descriptor);
    LIST_REMOVE(shared, link);
    free(shared);
}

uint64_t shared_address(const Shared *shared) { return shared->address; }

SharedName shared_name(const Shared *shared, uint64_t address, size_t size) {
    return (SharedName){shared->inode, shared->size, address - shared->address,
                        size,          getpid(),     shared->descriptor};
}
