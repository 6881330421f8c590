/* Advice about managed memory, and prefetches. There is one copy of it, so nothing ever moves: what
 * was said of each page is kept only to be read back. */
#include "driver/allocation.h"
#include "driver/capture.h"

#include <string.h>

enum { HOST_ACCESSOR = 31 };

/* It lasts until the next begins. Before the first, nothing has been said. */
struct AdviceSpan {
    uint64_t start;
    bool is_read_mostly;
    CUmemLocation preferred, prefetched;
    uint32_t accessed_by; /* a bit for each device, and HOST_ACCESSOR */
};

typedef struct {
    AdviceSpan *first, *end;
} Spans;

static CUresult find_managed(uint64_t address, size_t size, Allocation **allocation) {
    *allocation = allocation_holding(&address, size, false);
    REQUIRE(*allocation && (*allocation)->kind == MEMORY_MANAGED && size);
    return CUDA_SUCCESS;
}

/* Makes a span begin at the address, and gives its index. */
static CUresult split(Allocation *allocation, uint64_t address, size_t *index) {
    __typeof__(allocation->advice) *spans = &allocation->advice;
    size_t place = spans->count;
    while (place && spans->items[place - 1].start >= address) place--;
    *index = place;
    if (place < spans->count && spans->items[place].start == address) return CUDA_SUCCESS;
    AdviceSpan span = place ? spans->items[place - 1] : (AdviceSpan){0};
    span.start = address;
    NEED_MEMORY(VEC_PUSH(spans, span));
    memmove(spans->items + place + 1, spans->items + place,
            (spans->count - 1 - place) * sizeof span);
    spans->items[place] = span;
    return CUDA_SUCCESS;
}

/* Those that cover exactly the pages of a range. */
static CUresult find_spans(uint64_t address, size_t size, Spans *spans) {
    Allocation *allocation;
    size_t first, end;
    TRY(find_managed(address, size, &allocation));
    TRY(split(allocation, address & -(uint64_t)WINDOW_PAGE, &first));
    TRY(split(allocation, align_up(address + size, WINDOW_PAGE), &end));
    *spans = (Spans){allocation->advice.items + first, allocation->advice.items + end};
    return CUDA_SUCCESS;
}

static CUresult check_type(CUmemLocation location) {
    REQUIRE(location.type >= CU_MEM_LOCATION_TYPE_DEVICE &&
            location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT);
    return CUDA_SUCCESS;
}

static bool exists(CUmemLocation location) {
    return location.type != CU_MEM_LOCATION_TYPE_DEVICE || device_at(location.id);
}

/* It does nothing, but takes its place in the stream, which matters in the legacy one. */
static CUresult submit_hint(Stream *stream) {
    return stream_submit(stream, command_create_marker(stream->object.context));
}

CUresult cpu_cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUmemLocation location,
                                unsigned flags, CUstream handle) {
    ENTER_DRIVER();
    USE_STREAM(stream, handle);
    TRY(capture_forbid_in(stream));
    Spans spans;
    REQUIRE(flags == 0);
    TRY(find_spans(address, size, &spans));
    TRY(check_type(location));
    if (!exists(location)) return CUDA_ERROR_INVALID_DEVICE;
    for (AdviceSpan *span = spans.first; span < spans.end; span++) span->prefetched = location;
    return submit_hint(stream);
}

CUresult cpu_cuStreamAttachMemAsync(CUstream handle, CUdeviceptr address, size_t size,
                                    unsigned flags) {
    ENTER_DRIVER();
    USE_STREAM(stream, handle);
    TRY(capture_forbid_in(stream));
    Allocation *allocation;
    bool is_legacy = stream == stream->object.context->legacy_stream;
    REQUIRE(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST ||
            (flags == CU_MEM_ATTACH_SINGLE && !is_legacy));
    TRY(find_managed(address, 1, &allocation));
    REQUIRE(address == allocation->address && (!size || size == allocation->size));
    return submit_hint(stream);
}

static uint32_t accessor_bit(CUmemLocation location) {
    return 1U << (location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : HOST_ACCESSOR);
}

CUresult cpu_cuMemAdvise(CUdeviceptr address, size_t size, CUmem_advise what,
                         CUmemLocation location) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    Spans spans;
    TRY(find_spans(address, size, &spans));
    TRY(check_type(location));
    if (what == CU_MEM_ADVISE_SET_PREFERRED_LOCATION || what >= CU_MEM_ADVISE_SET_ACCESSED_BY)
        REQUIRE(exists(location));
    for (AdviceSpan *span = spans.first; span < spans.end; span++) {
        switch (what) {
        case CU_MEM_ADVISE_SET_READ_MOSTLY: span->is_read_mostly = true; break;
        case CU_MEM_ADVISE_UNSET_READ_MOSTLY: span->is_read_mostly = false; break;
        case CU_MEM_ADVISE_SET_PREFERRED_LOCATION: span->preferred = location; break;
        case CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION: span->preferred = (CUmemLocation){0}; break;
        case CU_MEM_ADVISE_SET_ACCESSED_BY: span->accessed_by |= accessor_bit(location); break;
        case CU_MEM_ADVISE_UNSET_ACCESSED_BY: span->accessed_by &= ~accessor_bit(location); break;
        default: return CUDA_ERROR_INVALID_VALUE;
        }
    }
    return CUDA_SUCCESS;
}

/* ---- Reading back ---- */

static CUdevice device_of(CUmemLocation location) {
    if (location.type == CU_MEM_LOCATION_TYPE_INVALID) return CU_DEVICE_INVALID;
    return location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : CU_DEVICE_CPU;
}

static CUmemLocation if_same(CUmemLocation a, CUmemLocation b) {
    return device_of(a) == device_of(b) ? a : (CUmemLocation){0};
}

static AdviceSpan common_to(Spans spans) {
    AdviceSpan all = *spans.first;
    for (const AdviceSpan *span = spans.first; span < spans.end; span++) {
        all.is_read_mostly &= span->is_read_mostly;
        all.preferred = if_same(all.preferred, span->preferred);
        all.prefetched = if_same(all.prefetched, span->prefetched);
        all.accessed_by &= span->accessed_by;
    }
    return all;
}

static void list_devices(int *list, size_t count, uint32_t accessed_by) {
    for (size_t i = 0; i < count; i++, accessed_by &= accessed_by - 1) {
        list[i] = accessed_by ? __builtin_ctz(accessed_by) : CU_DEVICE_INVALID;
        if (list[i] == HOST_ACCESSOR) list[i] = CU_DEVICE_CPU;
    }
}

CUresult cpu_cuMemRangeGetAttribute(void *result, size_t result_size,
                                    CUmem_range_attribute attribute, CUdeviceptr address,
                                    size_t size) {
    ENTER_DRIVER();
    Spans spans;
    int *value = result;
    TRY(find_spans(address, size, &spans));
    REQUIRE(value && result_size && result_size % sizeof *value == 0);
    REQUIRE(result_size == sizeof *value || attribute == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY);
    AdviceSpan all = common_to(spans);
    switch (attribute) {
    case CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY: *value = all.is_read_mostly; break;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION:
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID: *value = device_of(all.preferred); break;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE: *value = all.preferred.type; break;
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION:
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID:
        *value = device_of(all.prefetched);
        break;
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE: *value = all.prefetched.type; break;
    case CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY:
        list_devices(value, result_size / sizeof *value, all.accessed_by);
        break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}
