/* The interface of xof_lanes.h where XOF_LANES is 1: lane order is then plain byte order. */
#ifndef XOF_ONE_LANE_H
#define XOF_ONE_LANE_H

#include "xof.h"

#define XOF_UNROLLED_WORDS 0
/* A seed or a salt of constant length is stored inline, where the sponge has room for it. */
#define XOF_IS_SHORT(length) (__builtin_constant_p(length) && (length) <= 64 && (length) % 4 == 0)

struct xof_lanes {
    struct xof one;
};

ALWAYS_INLINE void xof_lanes_init(struct xof_lanes *xof, unsigned active) {
    (void)active;
    xof_init(&xof->one);
}

ALWAYS_INLINE void xof_lanes_set_active(struct xof_lanes *xof, unsigned active) {
    (void)xof;
    (void)active;
}

ALWAYS_INLINE void xof_lanes_absorb_word(struct xof_lanes *xof, lane_word word, unsigned length) {
    uint8_t *room = xof_take_room(&xof->one, length);
    if (room != NULL) {
        store64(room, word); /* as xof_absorb_word() does */
    } else {
        xof_absorb_word(&xof->one, word, length);
    }
}

ALWAYS_INLINE void xof_lanes_absorb_u8(struct xof_lanes *xof, uint8_t value) {
    xof_lanes_absorb_word(xof, value, 1);
}

ALWAYS_INLINE void xof_lanes_absorb_u16(struct xof_lanes *xof, lane_word values) {
    xof_lanes_absorb_word(xof, values & 0xFFFF, 2);
}

ALWAYS_INLINE void xof_lanes_absorb_shared(struct xof_lanes *xof, const uint8_t *in,
                                           size_t length) {
    uint8_t *room = XOF_IS_SHORT(length) ? xof_take_room(&xof->one, length) : NULL;
    if (room != NULL) {
        UNROLLED
        for (size_t done = 0; done < length; done += 4) {
            store32(room + done, load32(in + done));
        }
    } else {
        xof_absorb(&xof->one, in, length);
    }
}

ALWAYS_INLINE void xof_lanes_absorb(struct xof_lanes *xof, const lane_word *in, size_t length) {
    xof_lanes_absorb_shared(xof, (const uint8_t *)in, length);
}

ALWAYS_INLINE void xof_lanes_absorb_swapped(struct xof_lanes *xof, const lane_word *in,
                                            size_t count) {
    xof_absorb_swapped(&xof->one, in, count);
}

ALWAYS_INLINE void xof_lanes_absorb_each(struct xof_lanes *xof, const uint8_t *const in[1],
                                         size_t length) {
    xof_absorb(&xof->one, in[0], length);
}

ALWAYS_INLINE void xof_lanes_finish(struct xof_lanes *xof) {
    xof_finish(&xof->one);
}

ALWAYS_INLINE void xof_lanes_squeeze(struct xof_lanes *xof, lane_word *out, size_t length) {
    if (length % 8 != 0) {
        out[length / 8] = 0;
    }
    xof_squeeze(&xof->one, (uint8_t *)out, length);
}

ALWAYS_INLINE lane_word xof_lanes_squeeze_word(struct xof_lanes *xof, unsigned length) {
    lane_word word = 0;
    xof_squeeze(&xof->one, (uint8_t *)&word, length);
    return word;
}

ALWAYS_INLINE void xof_lanes_output(struct xof_lanes *xof, lane_word *out, size_t count) {
    xof_output(&xof->one, (uint8_t *)out, count);
}

ALWAYS_INLINE void xof_lanes_output_swapped(struct xof_lanes *xof, lane_word *out, size_t count) {
    xof_lanes_output(xof, out, count);
    for (size_t index = 0; index < count; index++) {
        out[index] = lanes_swap_bytes(out[index]);
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): several lanes do write to `scratch`. */
ALWAYS_INLINE void xof_lanes_squeeze_strided(struct xof_lanes *xof, uint8_t *out, size_t stride,
                                             lane_word *scratch, size_t length) {
    (void)stride;
    (void)scratch;
    xof_squeeze(&xof->one, out, length);
}

ALWAYS_INLINE void xof_lanes_squeeze_each(struct xof_lanes *xof, uint8_t *const out[1],
                                          size_t length) {
    xof_squeeze(&xof->one, out[0], length);
}

#endif
