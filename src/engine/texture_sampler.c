/* Every step is a loop over the whole warp with no branch in it, for the compiler to vectorise.
 * As in the hardware, a filter's weights have eight fractional bits. */
#include "engine/texture_sampler.h"

#include "base/machine.h"
#include "engine/observer.h"

#include <math.h>
#include <string.h>

#define EACH_LANE(lane) for (int(lane) = 0; (lane) < WARP_LANES; (lane)++)

enum { FRACTION_BITS = 8, ONE = 1 << FRACTION_BITS, OUTSIDE = -1 };

typedef union {
    float real[WARP_LANES];
    int32_t whole[WARP_LANES];
    uint32_t bits[WARP_LANES];
} Row;

typedef struct {
    const Texture *texture;
    TexelUser user;
    TextureForm form;
    int axes;
    unsigned channels;
    bool gives_floats, is_normalised, is_filtered;
    CUaddress_mode modes[3];
    uint32_t border[4];

    Row at[3];
    Row slice; /* the layer and face */
} Fetch;

/* Along one axis: two neighbouring texels, either of which may be OUTSIDE, and their weights. */
typedef struct {
    Row index[2], weight[2];
} Taps;

static inline int32_t clamp(int32_t value, int32_t low, int32_t high) {
    return value < low ? low : value > high ? high : value;
}

/* ---- Addressing ---- */

/* The coordinates in texels, scaled by `unit`, rounded down and at most a little out of range. */
MACHINE_VECTORISED static void find_positions(const Fetch *fetch, int axis, double size,
                                              double unit, Row *restrict positions) {
    CUaddress_mode mode = fetch->modes[axis];
    double at[WARP_LANES], scale = fetch->is_normalised ? size * unit : unit;
    double rounding = unit > 1 ? 0.5 : 0, low = -2 * unit, high = (2 * size + 2) * unit;
    EACH_LANE (lane) at[lane] = fetch->at[axis].real[lane];
    if (mode == CU_TR_ADDRESS_MODE_WRAP)
        EACH_LANE (lane) at[lane] -= floor(at[lane]);
    if (mode == CU_TR_ADDRESS_MODE_MIRROR)
        EACH_LANE (lane) at[lane] -= 2 * floor(at[lane] / 2);
    EACH_LANE (lane) {
        double position = isnan(at[lane]) ? 0 : at[lane] * scale + rounding;
        position = position < low ? low : position;
        positions->whole[lane] = (int32_t)floor(position > high ? high : position);
    }
}

MACHINE_VECTORISED static void bring_inside(Row *indices, int32_t size, CUaddress_mode mode) {
    int32_t *index = indices->whole;
    if (mode == CU_TR_ADDRESS_MODE_BORDER) {
        EACH_LANE (lane)
            index[lane] = (uint32_t)index[lane] < (uint32_t)size ? index[lane] : OUTSIDE;
    } else if (mode == CU_TR_ADDRESS_MODE_WRAP) {
        EACH_LANE (lane) index[lane] += index[lane] < 0 ? size : index[lane] < size ? 0 : -size;
    } else {
        if (mode == CU_TR_ADDRESS_MODE_MIRROR)
            EACH_LANE (lane)
                index[lane] = index[lane] < size ? index[lane] : 2 * size - 1 - index[lane];
        EACH_LANE (lane) index[lane] = clamp(index[lane], 0, size - 1);
    }
}

/* Without a filter, only the first index is set. */
MACHINE_VECTORISED static void find_taps(const Fetch *fetch, int axis, int32_t size, Taps *taps) {
    if (fetch->form.has_float_coordinates)
        find_positions(fetch, axis, size, fetch->is_filtered ? ONE : 1, &taps->index[0]);
    else
        taps->index[0] = fetch->at[axis];
    if (fetch->is_filtered) {
        EACH_LANE (lane) {
            int32_t position = taps->index[0].whole[lane] - ONE / 2;
            taps->index[0].whole[lane] = position >> FRACTION_BITS;
            taps->index[1].whole[lane] = (position >> FRACTION_BITS) + 1;
            taps->weight[1].real[lane] = (float)(position & (ONE - 1)) / ONE;
            taps->weight[0].real[lane] = 1 - taps->weight[1].real[lane];
        }
        bring_inside(&taps->index[1], size, fetch->modes[axis]);
    }
    bring_inside(&taps->index[0], size, fetch->modes[axis]);
}

/* ---- Texels ---- */

static inline float from_half(uint32_t half) {
    union {
        uint32_t bits;
        float real;
    } value = {(half & 0x8000) << 16 | (half & 0x7fff) << 13};
    value.bits |= (half & 0x7c00) == 0x7c00 ? 0x7f800000 : 0;
    return value.real * 0x1p112f;
}

static float from_srgb(float value) {
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

/* One channel of 8 or 16 bits, out of the words that hold it. */
MACHINE_VECTORISED static void unpack(const Fetch *fetch, const Row *words, unsigned channel,
                                      Row *restrict row) {
    const TexelFormat *format = &fetch->texture->format;
    bool is_signed = format->type == TEXEL_SIGNED;
    unsigned bits = 8 * format->channel_bytes, above = 32 - bits - channel * bits % 32;
    const uint32_t *word = words[channel * bits / 32].bits;
    if (is_signed)
        EACH_LANE (lane) row->whole[lane] = (int32_t)(word[lane] << above) >> (32 - bits);
    else
        EACH_LANE (lane) row->bits[lane] = word[lane] << above >> (32 - bits);

    int32_t largest = (1 << (bits - is_signed)) - 1;
    if (format->type == TEXEL_FLOAT)
        EACH_LANE (lane) row->real[lane] = from_half(row->bits[lane]);
    else if (fetch->gives_floats)
        EACH_LANE (lane)
            row->real[lane] = (float)clamp(row->whole[lane], -largest, largest) / (float)largest;
    if (fetch->texture->sampler.flags & CU_TRSF_SRGB && fetch->gives_floats && largest == 255 &&
        channel < 3)
        EACH_LANE (lane) row->real[lane] = from_srgb(row->real[lane]);
}

MACHINE_VECTORISED static void load_words(const char *base, const uint64_t *offsets, size_t size,
                                          Row *restrict words) {
    if (size == 1)
        EACH_LANE (lane) words->bits[lane] = (uint8_t)base[offsets[lane]];
    if (size == 2)
        EACH_LANE (lane) words->bits[lane] = *(const uint16_t *)(base + offsets[lane]);
    for (size_t word = 0; word < size / 4; word++)
        EACH_LANE (lane) words[word].bits[lane] = ((const uint32_t *)(base + offsets[lane]))[word];
}

static void show_to_checker(const Fetch *fetch, const char *base, const uint64_t *offsets,
                            const Row *is_read) {
    TexelUser user = fetch->user;
    for (user.lane = 0; user.lane < WARP_LANES; user.lane++)
        if (is_read->bits[user.lane])
            texel_show(user, base + offsets[user.lane], texel_bytes(fetch->texture->format), NULL);
}

/* Bit `axis` of `corner` chooses between that axis's taps. Lanes that are outside, or for which
 * `wanted` is 0, load the level's first texel to no purpose, and get the border. */
MACHINE_VECTORISED static void read_corner(const Fetch *fetch, const TextureLevel *level,
                                           const Taps *taps, unsigned corner, const Row *wanted,
                                           Row *restrict texel) {
    const TexelFormat *format = &fetch->texture->format;
    const size_t steps[3] = {texel_bytes(*format), level->pitch, level->slice_pitch};
    uint64_t offsets[WARP_LANES];
    Row is_read, words[2];
    EACH_LANE (lane) is_read.whole[lane] = -(wanted->bits[lane] != 0);
    EACH_LANE (lane) offsets[lane] = fetch->slice.bits[lane] * level->slice_pitch;
    for (int axis = 0; axis < fetch->axes; axis++) {
        const Row *index = &taps[axis].index[corner >> axis & 1];
        EACH_LANE (lane) is_read.whole[lane] &= -(index->whole[lane] != OUTSIDE);
        EACH_LANE (lane) offsets[lane] += index->bits[lane] * steps[axis];
    }
    EACH_LANE (lane) offsets[lane] &= (int64_t)is_read.whole[lane];
    if (engine_observer) show_to_checker(fetch, level->bytes, offsets, &is_read);

    load_words(level->bytes, offsets, steps[0], format->channel_bytes == 4 ? texel : words);
    for (unsigned channel = 0; channel < fetch->channels; channel++) {
        uint32_t *bits = texel[channel].bits, border = fetch->border[channel];
        if (format->channel_bytes < 4) unpack(fetch, words, channel, &texel[channel]);
        EACH_LANE (lane) bits[lane] = is_read.bits[lane] ? bits[lane] : border;
    }
}

/* ---- Filtering ---- */

/* A texel with no weight is left out, so an infinity beside the sample does not spoil it. */
MACHINE_VECTORISED static void accumulate(const Fetch *fetch, const Row *weights, const Row *texel,
                                          Row *restrict sum) {
    for (unsigned channel = 0; channel < fetch->channels; channel++) {
        EACH_LANE (lane) {
            float term = weights->real[lane] * texel[channel].real[lane];
            sum[channel].real[lane] += weights->bits[lane] ? term : 0;
        }
    }
}

/* One channel of the four texels that a filter would mix, counterclockwise from the lower left. */
static void gather(const Fetch *fetch, const TextureLevel *level, const Taps *taps,
                   const Row *shares, Row *result) {
    static const unsigned corners[4] = {2, 3, 1, 0};
    for (int i = 0; i < 4 && fetch->form.component < fetch->channels; i++) {
        Row texel[4];
        read_corner(fetch, level, taps, corners[i], shares, texel);
        result[i] = texel[fetch->form.component];
    }
}

/* Adds each lane's share of its sample at this level. A whole share of one texel keeps its bits. */
MACHINE_VECTORISED static void sample_level(const Fetch *fetch, const TextureLevel *level,
                                            const Row *shares, Row *restrict result) {
    Taps taps[3];
    Row texel[4];
    for (int axis = 0; axis < fetch->axes; axis++)
        find_taps(fetch, axis, (int32_t)level->size[axis], &taps[axis]);
    if (fetch->form.fetch == FETCH_GATHER) {
        gather(fetch, level, taps, shares, result);
        return;
    }
    if (!fetch->is_filtered) {
        read_corner(fetch, level, taps, 0, shares, texel);
        if (fetch->texture->level_count > 1) accumulate(fetch, shares, texel, result);
        for (unsigned channel = 0; channel < fetch->channels; channel++) {
            EACH_LANE (lane) {
                uint32_t whole = texel[channel].bits[lane], part = result[channel].bits[lane];
                result[channel].bits[lane] = shares->real[lane] == 1 ? whole : part;
            }
        }
        return;
    }
    for (unsigned corner = 0; corner < 1u << fetch->axes; corner++) {
        Row weights = *shares;
        for (int axis = 0; axis < fetch->axes; axis++)
            EACH_LANE (lane) weights.real[lane] *= taps[axis].weight[corner >> axis & 1].real[lane];
        read_corner(fetch, level, taps, corner, &weights, texel);
        accumulate(fetch, &weights, texel, result);
    }
}

/* ---- Layers, faces and levels ---- */

MACHINE_VECTORISED static void read_row(const uint64_t *wide, Row *restrict row) {
    EACH_LANE (lane) row->bits[lane] = (uint32_t)wide[lane];
}

static void choose_layers(Fetch *fetch, const uint64_t *layers) {
    uint32_t faces = fetch->texture->geometry == GEOMETRY_CUBE ? CUBE_FACES : 1;
    uint32_t last = fetch->texture->levels[0].size[2] / faces - 1, *slice = fetch->slice.bits;
    read_row(layers, &fetch->slice);
    EACH_LANE (lane) slice[lane] = (slice[lane] < last ? slice[lane] : last) * faces;
}

/* Turns directions into places on faces. `scales` is how fast a place moves with its direction. */
static void project_on_cube(Fetch *fetch, Row *scales) {
    EACH_LANE (lane) {
        float x = fetch->at[0].real[lane], y = fetch->at[1].real[lane], z = fetch->at[2].real[lane];
        unsigned axis = fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y) ? 2 : fabsf(y) >= fabsf(x);
        float major = fetch->at[axis].real[lane];
        bool is_negative = signbit(major);
        float s = axis == 0 ? (is_negative ? z : -z) : axis == 2 && is_negative ? -x : x;
        float t = axis != 1 ? -y : is_negative ? -z : z;
        scales->real[lane] = 0.5f / fabsf(major);
        fetch->at[0].real[lane] = (s / fabsf(major) + 1) / 2;
        fetch->at[1].real[lane] = (t / fabsf(major) + 1) / 2;
        fetch->slice.bits[lane] += 2 * axis + is_negative;
    }
}

static void measure_gradients(const Fetch *fetch, uint64_t rows[][WARP_LANES], const Row *scales,
                              Row *levels) {
    const size_t *size = fetch->texture->levels[0].size;
    bool is_cube = fetch->texture->geometry == GEOMETRY_CUBE;
    Row squares[2] = {0}, gradient;
    for (int way = 0; way < 2; way++) {
        for (int axis = 0; axis < (is_cube ? 3 : fetch->axes); axis++) {
            read_row(rows[(way ? TEXTURE_ROW_DY : TEXTURE_ROW_DX) + axis], &gradient);
            EACH_LANE (lane) {
                float texels = gradient.real[lane] *
                               (is_cube ? scales->real[lane] * (float)size[0] : (float)size[axis]);
                squares[way].real[lane] += texels * texels;
            }
        }
    }
    EACH_LANE (lane)
        levels->real[lane] = log2f(fmaxf(squares[0].real[lane], squares[1].real[lane])) / 2;
}

static void sample_mipmap(const Fetch *fetch, Row *levels, uint32_t lanes, Row *result) {
    const Texture *texture = fetch->texture;
    const CUDA_TEXTURE_DESC *sampler = &texture->sampler;
    bool mixes = sampler->mipmapFilterMode == CU_TR_FILTER_MODE_LINEAR && fetch->gives_floats;
    uint32_t used = 0;
    EACH_LANE (lane) {
        float level =
            fmaxf(levels->real[lane] + sampler->mipmapLevelBias, sampler->minMipmapLevelClamp);
        level = fminf(fmaxf(fminf(level, sampler->maxMipmapLevelClamp), 0),
                      (float)texture->level_count - 1);
        levels->real[lane] = level = mixes ? floorf(level * ONE) / ONE : floorf(level + 0.5f);
        if (lanes >> lane & 1) used |= 1u << (int)level | 1u << (int)ceilf(level);
    }
    for (; used; used &= used - 1) {
        int index = __builtin_ctz(used);
        Row shares;
        EACH_LANE (lane) {
            float distance = fabsf(levels->real[lane] - (float)index);
            shares.real[lane] = lanes >> lane & 1 && distance < 1 ? 1 - distance : 0;
        }
        sample_level(fetch, &texture->levels[index], &shares, result);
    }
}

/* ---- A fetch ---- */

static void describe(Fetch *fetch) {
    const Texture *texture = fetch->texture;
    const CUDA_TEXTURE_DESC *sampler = &texture->sampler;
    bool is_cube = texture->geometry == GEOMETRY_CUBE;
    bool is_sampled = fetch->form.has_float_coordinates && !texture->is_buffer;
    fetch->axes = is_cube ? 2 : (int)texture->geometry + 1;
    fetch->channels = texture->format.channels;
    fetch->gives_floats = texture_gives_floats(texture);
    fetch->is_normalised = is_sampled && (is_cube || texture->level_count > 1 ||
                                          sampler->flags & CU_TRSF_NORMALIZED_COORDINATES);
    fetch->is_filtered = fetch->form.fetch == FETCH_GATHER ||
                         (is_sampled && sampler->filterMode == CU_TR_FILTER_MODE_LINEAR);
    for (int axis = 0; axis < 3; axis++) {
        CUaddress_mode mode = is_sampled ? sampler->addressMode[axis] : CU_TR_ADDRESS_MODE_BORDER;
        bool repeats = mode == CU_TR_ADDRESS_MODE_WRAP || mode == CU_TR_ADDRESS_MODE_MIRROR;
        fetch->modes[axis] =
            is_cube || (repeats && !fetch->is_normalised) ? CU_TR_ADDRESS_MODE_CLAMP : mode;
    }
    /* A GPU samples a line as a plane at y = 0, where half of a filter's weight lies above it. */
    if (fetch->axes == 1 && fetch->is_filtered && fetch->modes[1] == CU_TR_ADDRESS_MODE_BORDER)
        fetch->axes = 2;
    memset(fetch->border, 0, sizeof fetch->border);
    if (is_sampled) memcpy(fetch->border, sampler->borderColor, sizeof fetch->border);
    fetch->slice = (Row){0};
}

MACHINE_VECTORISED void texture_sample(const Texture *texture, TexelUser user, uint32_t lanes,
                                       uint64_t rows[][WARP_LANES]) {
    Fetch fetch;
    fetch.texture = texture;
    fetch.user = user;
    fetch.form.bits = rows[TEXTURE_ROW_FORM][__builtin_ctz(lanes)];
    describe(&fetch);
    Row result[4] = {0}, scales, shares;
    for (int axis = 0; axis < 3; axis++) read_row(rows[TEXTURE_ROW_X + axis], &fetch.at[axis]);
    if (texture->is_layered) choose_layers(&fetch, rows[TEXTURE_ROW_LAYER]);
    if (texture->geometry == GEOMETRY_CUBE) project_on_cube(&fetch, &scales);
    EACH_LANE (lane) shares.real[lane] = (float)(int32_t)(lanes >> lane & 1);

    if (texture->level_count == 1 || fetch.form.fetch == FETCH_GATHER) {
        sample_level(&fetch, &texture->levels[0], &shares, result);
    } else {
        Row levels = {0};
        if (fetch.form.fetch == FETCH_GRADIENT) measure_gradients(&fetch, rows, &scales, &levels);
        if (fetch.form.fetch == FETCH_LEVEL) read_row(rows[TEXTURE_ROW_LEVEL], &levels);
        if (!fetch.form.has_float_coordinates)
            EACH_LANE (lane) levels.real[lane] = (float)levels.whole[lane];
        sample_mipmap(&fetch, &levels, lanes, result);
    }
    for (int channel = 0; channel < 4; channel++) {
        EACH_LANE (lane) {
            uint64_t sample = result[channel].bits[lane], kept = rows[channel][lane];
            rows[channel][lane] = shares.bits[lane] ? sample : kept;
        }
    }
}
