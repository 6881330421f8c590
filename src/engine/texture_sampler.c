/* Every step is a loop over the whole warp with no branch in it, for the compiler to vectorise.
 * Coordinates, weights and sums are rounded where and as an H100 was seen to round them. */
#include "engine/texture_sampler.h"
#include "engine/halves.h"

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
    bool mixes_integers; /* texels become floats only after the filter */
    CUaddress_mode modes[3];
    uint32_t border[4];

    Row at[3];
    Row slice; /* the layer and face */
} Fetch;

/* Along one axis: two neighbouring texels, either of which may be OUTSIDE, and the second's share
 * out of ONE. */
typedef struct {
    Row index[2], share;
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
    double steps = size <= 1 << 13 ? 0x1p21 : size <= 1 << 16 ? 0x1p22 : 0x1p23, step = 1 / steps;
    if (fetch->is_normalised)
        EACH_LANE (lane) at[lane] = floor(at[lane] * steps) * step;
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
            taps->share.whole[lane] = position & (ONE - 1);
        }
        bring_inside(&taps->index[1], size, fetch->modes[axis]);
    }
    bring_inside(&taps->index[0], size, fetch->modes[axis]);
}

/* ---- Texels ---- */

static float from_srgb(float value) {
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

static int32_t largest_integer(const TexelFormat *format) {
    return (1 << (8 * format->channel_bytes - (format->type == TEXEL_SIGNED))) - 1;
}

static bool is_srgb(const Fetch *fetch) {
    const TexelFormat *format = &fetch->texture->format;
    return fetch->texture->sampler.flags & CU_TRSF_SRGB && fetch->gives_floats &&
           format->type == TEXEL_UNSIGNED && format->channel_bytes == 1;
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

    int32_t largest = largest_integer(format);
    if (format->type == TEXEL_FLOAT)
        EACH_LANE (lane) row->real[lane] = from_half(row->bits[lane]);
    else if (fetch->gives_floats && !fetch->mixes_integers)
        EACH_LANE (lane)
            row->real[lane] = (float)clamp(row->whole[lane], -largest, largest) / (float)largest;
    if (is_srgb(fetch) && channel < 3)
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

/* Bit `axis` of `corner` chooses between that axis's taps. Lanes that are outside get the border,
 * and those not `wanted` get 0: both load the level's first texel to no purpose. */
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
        EACH_LANE (lane)
            bits[lane] = is_read.bits[lane] ? bits[lane] : wanted->bits[lane] ? border : 0;
    }
}

/* ---- Filtering ---- */

/* A level with no share is left out, so an infinity in it does not spoil the sample. */
MACHINE_VECTORISED static void accumulate(const Fetch *fetch, const Row *weights, const Row *texel,
                                          Row *restrict sum) {
    for (unsigned channel = 0; channel < fetch->channels; channel++) {
        EACH_LANE (lane) {
            float term = weights->real[lane] * texel[channel].real[lane];
            sum[channel].real[lane] += weights->bits[lane] ? term : 0;
        }
    }
}

/* Shares ONE out among the corners, axis by axis: z, x, y. Lanes that are not wanted get none. A
 * corner takes part if every axis gives it a share, though its weight may round to 0. */
MACHINE_VECTORISED static void find_weights(int axes, const Taps *taps, const Row *wanted,
                                            Row *restrict weights, Row *restrict takes_part) {
    EACH_LANE (lane) weights[0].whole[lane] = wanted->bits[lane] ? ONE : 0;
    takes_part[0] = *wanted;
    static const int order[] = {2, 0, 1};
    for (unsigned step = 0, done = 0; step < 3; step++) {
        int axis = order[step];
        for (unsigned corner = 0; axis < axes && corner < 8; corner++) {
            if (corner & ~done) continue;
            int32_t half = ONE / 2 - (axis == 1 && !(corner & 1));
            EACH_LANE (lane) {
                int32_t moved =
                    (weights[corner].whole[lane] * taps[axis].share.whole[lane] + half) >>
                    FRACTION_BITS;
                weights[corner].whole[lane] -= moved;
                weights[corner | 1 << axis].whole[lane] = moved;
                takes_part[corner | 1 << axis].bits[lane] =
                    taps[axis].share.bits[lane] ? takes_part[corner].bits[lane] : 0;
            }
        }
        if (axis < axes) done |= 1 << axis;
    }
}

/* The mix has 16 bits, whatever the texels have. */
MACHINE_VECTORISED static void mix_integers(const TexelFormat *format, unsigned corners,
                                            const Row *weights, Row texels[][4], unsigned channel,
                                            Row *restrict mix) {
    Row sums = {0};
    int32_t *sum = sums.whole, largest = format->type == TEXEL_SIGNED ? INT16_MAX : UINT16_MAX;
    for (unsigned corner = 0; corner < corners; corner++)
        EACH_LANE (lane)
            sum[lane] += weights[corner].whole[lane] * texels[corner][channel].whole[lane];
    if (format->channel_bytes == 2)
        EACH_LANE (lane) sum[lane] = (sum[lane] + ONE / 2) >> FRACTION_BITS;
    else if (format->type == TEXEL_UNSIGNED)
        EACH_LANE (lane) sum[lane] += (sum[lane] + ONE / 2) >> FRACTION_BITS;
    else
        EACH_LANE (lane) sum[lane] += ((sum[lane] >> 4) + (sum[lane] >> 12) + 4) >> 3;
    EACH_LANE (lane) mix->real[lane] = (float)clamp(sum[lane], -largest, largest) / (float)largest;
}

typedef union {
    double real[WARP_LANES];
    uint64_t bits[WARP_LANES];
} WideRow;

/* Adds the corners of one plane. Each keeps four bits more than the largest with a weight has, and
 * subnormal ones count as 0. */
MACHINE_VECTORISED static void add_plane(unsigned corners, const Row *weights, Row texels[][4],
                                         unsigned channel, int precision, WideRow *restrict sum) {
    Row exponent = {0}, value;
    WideRow unit, scale;
    for (unsigned corner = 0; corner < corners; corner++) {
        EACH_LANE (lane) {
            int32_t own =
                weights[corner].bits[lane] ? texels[corner][channel].whole[lane] >> 23 & 255 : 0;
            exponent.whole[lane] = own > exponent.whole[lane] ? own : exponent.whole[lane];
        }
    }
    EACH_LANE (lane) {
        int64_t power = exponent.whole[lane] - 126 - precision - 4;
        unit.bits[lane] = (uint64_t)(1023 + power - FRACTION_BITS) << 52;
        scale.bits[lane] = (uint64_t)(1023 - power) << 52;
    }
    for (unsigned corner = 0; corner < corners; corner++) {
        EACH_LANE (lane) {
            uint32_t bits = texels[corner][channel].bits[lane];
            value.bits[lane] = bits >> 23 & 255 ? bits : 0;
        }
        EACH_LANE (lane) {
            double term = trunc(value.real[lane] * scale.real[lane]) * weights[corner].whole[lane] *
                          unit.real[lane];
            sum->real[lane] += isinf(value.real[lane]) ? value.real[lane] : term;
        }
    }
}

/* The mix has the precision of the texels, with halves rounded away from 0. */
MACHINE_VECTORISED static void mix_floats(const TexelFormat *format, unsigned corners,
                                          const Row *weights, Row texels[][4], unsigned channel,
                                          Row *restrict mix) {
    int precision = format->channel_bytes == 2 ? 11 : 24;
    uint64_t half = UINT64_C(1) << (52 - precision);
    WideRow sum = {0};
    for (unsigned first = 0; first < corners; first += 4)
        add_plane(corners < 4 ? corners : 4, weights + first, texels + first, channel, precision,
                  &sum);
    if (precision == 11) {
        EACH_LANE (lane) {
            double exact = sum.real[lane],
                   subnormal = trunc(exact * 0x1p24 + copysign(0.5, exact)) * 0x1p-24;
            sum.real[lane] = fabs(exact) < 0x1p-14 ? subnormal : exact;
        }
    }
    EACH_LANE (lane) sum.bits[lane] = (sum.bits[lane] + half) & -(2 * half);
    EACH_LANE (lane) mix->real[lane] = fabs(sum.real[lane]) < 0x1p-126 ? 0 : (float)sum.real[lane];
}

/* As when a program adds 0.5 to whole coordinates. */
MACHINE_VECTORISED static bool are_at_centres(int axes, const Taps *taps) {
    uint32_t shares = 0;
    for (int axis = 0; axis < axes; axis++)
        EACH_LANE (lane) shares |= taps[axis].share.bits[lane];
    return !shares;
}

static void filter(const Fetch *fetch, const TextureLevel *level, const Taps *taps,
                   const Row *wanted, Row *mix) {
    const TexelFormat *format = &fetch->texture->format;
    int axes = are_at_centres(fetch->axes, taps) ? 0 : fetch->axes;
    unsigned corners = 1U << axes;
    Row weights[8], takes_part[8], texels[8][4];
    find_weights(axes, taps, wanted, weights, takes_part);
    for (unsigned corner = 0; corner < corners; corner++)
        read_corner(fetch, level, taps, corner, &takes_part[corner], texels[corner]);
    for (unsigned channel = 0; channel < fetch->channels; channel++)
        (fetch->mixes_integers ? mix_integers : mix_floats)(format, corners, weights, texels,
                                                            channel, &mix[channel]);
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
    if (fetch->is_filtered)
        filter(fetch, level, taps, shares, texel);
    else
        read_corner(fetch, level, taps, 0, shares, texel);
    if (fetch->texture->level_count > 1) accumulate(fetch, shares, texel, result);
    for (unsigned channel = 0; channel < fetch->channels; channel++) {
        EACH_LANE (lane) {
            uint32_t whole = texel[channel].bits[lane], part = result[channel].bits[lane];
            result[channel].bits[lane] = shares->real[lane] == 1 ? whole : part;
        }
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
    fetch->mixes_integers = fetch->is_filtered && fetch->form.fetch != FETCH_GATHER &&
                            texture->format.type != TEXEL_FLOAT && !is_srgb(fetch);
    for (int channel = 0; fetch->mixes_integers && channel < 4; channel++) {
        float colour = fminf(
            fmaxf(sampler->borderColor[channel], texture->format.type == TEXEL_SIGNED ? -1 : 0), 1);
        fetch->border[channel] = lroundf(colour * (float)largest_integer(&texture->format));
    }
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
