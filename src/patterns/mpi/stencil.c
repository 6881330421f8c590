/* hd_mpi_stencil. A layer is the part of the grid at one position along its last dimension.
 *
 * The device does the rank's whole block while the halos travel. The layers within a radius of the
 * block's ends are then done again, in strips that hold the halos. */
#include "patterns/mpi/collective.h"

#include <string.h>

typedef struct {
    Collective *all;
    HdStencil job;
    unsigned axis;
    int64_t layers, radius;
    size_t element_bytes, layer_bytes;
} Block;

/* A rank's halo is `radius` layers before its block, and then as many after it. Returns the layer
 * of the whole grid that one of them is, or -1 if it needs none. */
static int64_t halo_source(const Block *block, int rank, int64_t slot) {
    const uint64_t *starts = block->all->starts;
    int64_t total = (int64_t)starts[block->all->ranks];
    int64_t at = (int64_t)starts[rank + (slot >= block->radius)] + slot - block->radius;
    if (share_of(block->all, rank) == 0) return -1;
    if (at >= 0 && at < total) return at;
    if (block->job.border == HD_BORDER_WRAP) return (at % total + total) % total;
    return block->job.border == HD_BORDER_CONSTANT ? -1 : at < 0 ? 0 : total - 1;
}

/* The layers that other ranks' halos need, in the order of rank and slot. */
static char *pack_halos(const Block *block, int *counts) {
    Collective *all = block->all;
    char *packed = NULL;
    for (int pass = 0; pass < 2 && is_good(all); pass++) {
        size_t total = 0;
        for (int rank = 0; rank < all->ranks; rank++) {
            counts[rank] = 0;
            for (int64_t slot = 0; slot < 2 * block->radius; slot++) {
                int64_t layer = halo_source(block, rank, slot) - (int64_t)all->starts[all->rank];
                if (layer < 0 || layer >= block->layers) continue;
                if (packed)
                    copy(all, packed + total * block->layer_bytes,
                         (const char *)block->job.in + layer * block->layer_bytes,
                         block->layer_bytes, cudaMemcpyDeviceToHost);
                counts[rank]++;
                total++;
            }
        }
        if (!packed) packed = host_array(all, total, block->layer_bytes);
    }
    return packed;
}

static char *unpack_halo(const Block *block, const char *received) {
    Collective *all = block->all;
    size_t bytes = 2 * block->radius * block->layer_bytes;
    char *halo = host_array(all, bytes, 1);
    if (!halo) return NULL;
    for (size_t at = 0; block->job.border_value && at < bytes; at += block->element_bytes)
        memcpy(halo + at, block->job.border_value, block->element_bytes);

    for (int sender = 0; sender < all->ranks; sender++) {
        for (int64_t slot = 0; slot < 2 * block->radius; slot++) {
            int64_t source = halo_source(block, all->rank, slot);
            if (source < 0 || owner_of(all, source) != sender) continue;
            memcpy(halo + slot * block->layer_bytes, received, block->layer_bytes);
            received += block->layer_bytes;
        }
    }
    return halo;
}

static void redo_layers(const Block *block, const char *halo, int64_t first, int64_t end) {
    Collective *all = block->all;
    int64_t radius = block->radius, layers = end - first + 2 * radius;
    size_t bytes = block->layer_bytes;
    if (first >= end) return;
    char *in = device_array(all, layers, bytes), *out = device_array(all, layers, bytes);
    if (!out) return;

    for (int64_t i = 0; i < layers; i++) {
        int64_t layer = first - radius + i;
        int64_t slot = radius + (layer < 0 ? layer : layer - block->layers);
        if (layer >= 0 && layer < block->layers)
            copy(all, in + i * bytes, (const char *)block->job.in + layer * bytes, bytes,
                 cudaMemcpyDeviceToDevice);
        else
            copy(all, in + i * bytes, halo + slot * bytes, bytes, cudaMemcpyHostToDevice);
    }
    HdStencil strip = block->job;
    strip.in = in;
    strip.out = out;
    strip.size[block->axis] = layers;
    RUN(all, hd_stencil(&strip, all->stream));
    copy(all, (char *)block->job.out + first * bytes, out + radius * bytes, (end - first) * bytes,
         cudaMemcpyDeviceToDevice);
}

static void stencil(const Block *block) {
    Collective *all = block->all;
    int *counts = host_array(all, all->ranks, sizeof(int));
    const char *packed = pack_halos(block, counts);
    RUN(all, hd_stencil(&block->job, all->stream));
    const char *received = exchange(all, packed, counts, block->layer_bytes);
    const char *halo = received ? unpack_halo(block, received) : NULL;
    if (!halo) return;

    int64_t low_end = block->radius < block->layers ? block->radius : block->layers;
    int64_t high_start = block->layers - block->radius;
    redo_layers(block, halo, 0, low_end);
    redo_layers(block, halo, high_start > low_end ? high_start : low_end, block->layers);
}

/* Returns a hash of what the ranks must agree on. */
static Hash describe_block(Block *block) {
    HdStencil *job = &block->job, empty = *job;
    /* It checks everything but the arrays' sizes. */
    empty.size[0] = 0;
    if (!RUN(block->all, hd_stencil(&empty, block->all->stream))) return (Hash){0};

    block->axis = job->dimensions - 1;
    block->layers = (int64_t)job->size[block->axis];
    block->radius = job->radius[block->axis];
    size_t weight_bytes = block->layer_bytes = block->element_bytes = hd_type_bytes(job->type);
    for (unsigned axis = 0; axis < job->dimensions; axis++) {
        weight_bytes *= 2 * job->radius[axis] + 1;
        if (axis < block->axis) block->layer_bytes *= job->size[axis];
    }
    const unsigned settings[] = {job->type, job->border};
    Hash hash = hash_bytes((Hash){0}, settings, sizeof settings);
    hash = hash_bytes(hash, job->size, block->axis * sizeof job->size[0]);
    hash = hash_bytes(hash, job->radius, job->dimensions * sizeof job->radius[0]);
    static const uint64_t zero;
    if (job->border == HD_BORDER_CONSTANT)
        hash = hash_bytes(hash, job->border_value ?: &zero, block->element_bytes);
    return hash_bytes(hash, job->weights, weight_bytes);
}

HdStatus hd_mpi_stencil(const HdStencil *job, MPI_Comm ranks, HdStream stream) {
    Collective all;
    collective_begin(&all, __func__, ranks, stream);
    Block block = {.all = &all};
    if (require(&all, job, "the job is NULL")) block.job = *job;
    Hash settings = describe_block(&block);
    if (collective_meet(&all, block.layers, HD_BLOCK, settings) && block.layer_bytes)
        stencil(&block);
    return collective_end(&all);
}
