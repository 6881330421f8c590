/* Finding a kernel's textures, and the services that need no sampler: queries and surfaces. */
#include "engine/texture.h"

#include "engine/observer.h"
#include "engine/texture_sampler.h"
#include "engine/window.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { MOST_TEXTURES = 1 << 20 };

/* Workers read it without the lock. Slots are used in turn, so that a stale handle is noticed. */
static const Texture *_Atomic textures[MOST_TEXTURES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t last_slot;

uint64_t texture_publish(const Texture *texture) {
    uint64_t handle = 0;
    pthread_mutex_lock(&lock);
    for (uint32_t tried = 0; tried < MOST_TEXTURES && !handle; tried++) {
        last_slot = (last_slot + 1) % MOST_TEXTURES;
        if (last_slot && !textures[last_slot]) textures[handle = last_slot] = texture;
    }
    pthread_mutex_unlock(&lock);
    return handle;
}

void texture_withdraw(uint64_t handle) { textures[handle] = NULL; }

void texel_show(TexelUser user, const char *bytes, unsigned size, const uint64_t stored[2]) {
    uint64_t rows[CHECK_ROW_COUNT][WARP_LANES];
    CheckForm form = {
        .action = stored ? CHECK_WRITE : CHECK_READ, .space = PTX_GLOBAL, .bytes = size};
    rows[CHECK_ROW_HEAD][HEAD_PLACE] = check_place(user.site, form.bits);
    rows[CHECK_ROW_HEAD][HEAD_PIECE] = WARP_LANES;
    rows[CHECK_ROW_HEAD][HEAD_STRIDE] = 0;
    rows[CHECK_ROW_ADDRESS][0] = window_address(bytes);
    for (int half = 0; stored && half < 2; half++)
        rows[CHECK_ROW_VALUE + half][user.lane] = stored[half];
    user.block->service(user.block, user.warp, SERVICE_CHECK_ACCESS, 1U << user.lane, rows);
}

/* The depth of a layered texture is its layers. */
static uint32_t query(const Texture *texture, TextureQuery what) {
    const size_t *size = texture->levels[0].size;
    if (what != QUERY_DEPTH) return size[what];
    if (texture->geometry != GEOMETRY_3D && !texture->is_layered) return 0;
    return size[2] / (texture->geometry == GEOMETRY_CUBE ? CUBE_FACES : 1);
}

static _Noreturn void fail_outside(TexelUser user) {
    uint64_t rows[1][WARP_LANES] = {{[MARK_KIND] = MARK_OUTSIDE_SURFACE, [MARK_SITE] = user.site}};
    if (engine_observer)
        user.block->service(user.block, user.warp, SERVICE_CHECK_MARK, 1U << user.lane, rows);
    engine_block_fail(user.block, ENGINE_ILLEGAL_ADDRESS, "an access outside a surface");
}

/* Where one lane's access lies, or NULL when it is outside and is to be dropped. */
static char *locate(TexelUser user, const TextureLevel *level, size_t row_bytes, TextureForm form,
                    int64_t at[3]) {
    const int64_t last[3] = {((int64_t)row_bytes - form.bytes) & -(int64_t)form.bytes,
                             (int64_t)level->size[1] - 1, (int64_t)level->size[2] - 1};
    if (at[0] % form.bytes)
        engine_block_fail(user.block, ENGINE_MISALIGNED_ADDRESS,
                          "a misaligned access to a surface");
    for (int axis = 0; axis < 3; axis++) {
        if (at[axis] >= 0 && at[axis] <= last[axis]) continue;
        if (form.boundary == SURFACE_TRAP) fail_outside(user);
        if (form.boundary == SURFACE_ZERO || last[axis] < 0) return NULL;
        at[axis] = at[axis] < 0 ? 0 : last[axis];
    }
    return level->bytes + at[0] + at[1] * level->pitch + at[2] * level->slice_pitch;
}

static void access_surface(TexelUser user, const Texture *surface, bool is_store, uint32_t lanes,
                           uint64_t rows[][WARP_LANES]) {
    TextureForm form = {.bits = rows[TEXTURE_ROW_FORM][__builtin_ctz(lanes)]};
    const TextureLevel *level = &surface->levels[0];
    size_t row_bytes = level->size[0] * texel_bytes(surface->format);
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        int64_t at[3] = {(int32_t)rows[TEXTURE_ROW_X][lane], (int32_t)rows[TEXTURE_ROW_Y][lane],
                         (int32_t)rows[form.is_layered ? TEXTURE_ROW_LAYER : TEXTURE_ROW_Z][lane]};
        user.lane = lane;
        char *bytes = locate(user, level, row_bytes, form, at);
        uint64_t data[2] = {0};
        if (is_store) {
            data[0] = rows[TEXTURE_ROW_DATA][lane];
            data[1] = rows[TEXTURE_ROW_DATA + 1][lane];
            if (bytes && engine_observer) texel_show(user, bytes, form.bytes, data);
            if (bytes) memcpy(bytes, data, form.bytes);
        } else {
            if (bytes && engine_observer) texel_show(user, bytes, form.bytes, NULL);
            if (bytes) memcpy(data, bytes, form.bytes);
            rows[0][lane] = data[0];
            rows[1][lane] = data[1];
        }
    }
}

static void serve_lanes(TexelUser user, const Texture *texture, uint32_t service, uint32_t lanes,
                        uint64_t rows[][WARP_LANES]) {
    if (service == SERVICE_TEXTURE_FETCH) {
        texture_sample(texture, user, lanes, rows);
    } else if (service == SERVICE_TEXTURE_QUERY) {
        for (int lane = 0; lane < WARP_LANES; lane++)
            if (lanes >> lane & 1) rows[0][lane] = query(texture, rows[1][lane]);
    } else {
        access_surface(user, texture, service == SERVICE_SURFACE_STORE, lanes, rows);
    }
}

void texture_service(KernelBlock *block, uint32_t warp, uint32_t service, uint32_t lanes,
                     uint64_t rows[][WARP_LANES]) {
    TexelUser user = {block, warp, .site = (uint32_t)rows[TEXTURE_ROW_SITE][__builtin_ctz(lanes)]};
    while (lanes) {
        uint64_t handle = rows[TEXTURE_ROW_HANDLE][__builtin_ctz(lanes)];
        uint32_t alike = 0;
        for (int lane = 0; lane < WARP_LANES; lane++)
            alike |= (uint32_t)(rows[TEXTURE_ROW_HANDLE][lane] == handle) << lane;
        const Texture *texture = handle < MOST_TEXTURES ? textures[handle] : NULL;
        if (!texture)
            engine_block_fail(block, ENGINE_ILLEGAL_ADDRESS,
                              "a texture or surface that does not exist");
        serve_lanes(user, texture, service, lanes & alike, rows);
        /* Only now, so that the checker has seen the access. */
        if (closed_device_at(block, window_address(texture->levels[0].bytes)) >= 0)
            block->fault(block, FAULT_NO_PEER_ACCESS);
        lanes &= ~alike;
    }
}
