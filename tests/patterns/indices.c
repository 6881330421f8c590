#include "indices.h"

TestIndices indices_new(size_t count, size_t limit, bool strays) {
    static unsigned turn;
    static const HdType types[] = {HD_I32, HD_U64, HD_U32, HD_I64, HD_U32};
    HdType type = types[turn++ % COUNT_OF(types)];
    TestIndices indices = {type, limit, buffer_of(type, count, turn % 2), buffer_of(HD_U32, 1, 0)};

    const Bits stray[] = {limit, ~0ULL, hd_type_bytes(type) == 8 ? 1ULL << 32 : 1ULL << 31};
    for (size_t i = 0; i < count; i++) {
        bool strayed = !limit || (strays && random_bits() % 50 == 0);
        buffer_set(&indices.list, i, strayed ? stray[i % COUNT_OF(stray)] : random_bits() % limit);
    }
    buffer_set(&indices.flag, 0, 0);
    buffer_upload(&indices.list);
    buffer_upload(&indices.flag);
    return indices;
}

HdIndices indices_for_job(const TestIndices *indices) {
    return (HdIndices){indices->list.device, indices->type, (uint32_t *)indices->flag.device};
}

bool indices_get(TestIndices *indices, size_t position, size_t *index) {
    *index = buffer_get(&indices->list, position);
    if (*index >= indices->limit) buffer_set(&indices->flag, 0, 1);
    return *index < indices->limit;
}

void indices_check(TestIndices *indices) {
    buffer_check(&indices->list);
    buffer_check(&indices->flag);
}
