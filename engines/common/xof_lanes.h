/* XOF_LANES sponges in step, used as in xof.h. Every lane takes and gives the same lengths.
 *
 * Short constant lengths are handled inline, so a hash written out in one function compiles to a
 * few stores and the permutation. With one lane this is the single sponge under another name. */
#ifndef XOF_LANES_H
#define XOF_LANES_H

#include <stdbool.h>

#include "profile.h"
#include "xof.h"

#if XOF_LANES == 1
#include "xof_one_lane.h"
#else

#define XOF_INLINE_BYTES XOF_RATE
/* A caller gains by unrolling this many calls of xof_lanes_absorb_word(). */
#define XOF_UNROLLED_WORDS 10
#define XOF_IS_SHORT(length) (__builtin_constant_p(length) && (length) <= XOF_INLINE_BYTES)

struct xof_lanes {
    lane_word state[XOF_STATE_WORDS];
    unsigned offset;
    unsigned active; /* how many lanes carry work; only the profile's count depends on it */
    bool is_first_block;
};

ALWAYS_INLINE void xof_lanes_init(struct xof_lanes *xof, unsigned active) {
    const lane_word zero = {0};
    UNROLLED
    for (int k = 0; k < XOF_STATE_WORDS; k++) {
        xof->state[k] = zero;
    }
    xof->offset = 0;
    xof->active = active;
    xof->is_first_block = true;
}

ALWAYS_INLINE void xof_lanes_set_active(struct xof_lanes *xof, unsigned active) {
    xof->active = active;
}

ALWAYS_INLINE void xof_lanes_next_block(struct xof_lanes *xof) {
    PROFILE_HASH_BEGIN();
    permute_lanes(xof->state);
    PROFILE_HASH_END(xof->active);
    xof->is_first_block = false;
    xof->offset = 0;
}

/* The first `length` bytes of `word`, 1 to 8. Its other bytes must be zero. */
ALWAYS_INLINE void xof_lanes_absorb_word(struct xof_lanes *xof, lane_word word, unsigned length) {
    const unsigned used = xof->offset % 8;
    unsigned end = xof->offset + length;
    xof->state[xof->offset / 8] ^= word << (8 * used);
    if (end >= XOF_RATE) {
        xof_lanes_next_block(xof);
        end -= XOF_RATE;
    }
    if (used + length > 8) {
        xof->state[end / 8] ^= word >> (64 - 8 * used);
    }
    xof->offset = end;
}

ALWAYS_INLINE void xof_lanes_absorb_u8(struct xof_lanes *xof, uint8_t value) {
    xof_lanes_absorb_word(xof, lanes_broadcast(value), 1);
}

ALWAYS_INLINE void xof_lanes_absorb_u16(struct xof_lanes *xof, lane_word values) {
    xof_lanes_absorb_word(xof, values & 0xFFFF, 2);
}

#define xof_lanes_absorb_long ENGINE_NAMESPACE(xof_lanes_absorb_long)
void xof_lanes_absorb_long(struct xof_lanes *xof, const lane_word *in, size_t count);

/* `length` bytes in lane order. Spare bytes of the last word are ignored. */
ALWAYS_INLINE void xof_lanes_absorb(struct xof_lanes *xof, const lane_word *in, size_t length) {
    if (XOF_IS_SHORT(length)) {
        UNROLLED
        for (size_t k = 0; k < length / 8; k++) {
            xof_lanes_absorb_word(xof, in[k], 8);
        }
    } else {
        xof_lanes_absorb_long(xof, in, length / 8);
    }
    if (length % 8 != 0) {
        xof_lanes_absorb_word(xof, in[length / 8] & first_bytes_mask(length % 8), length % 8);
    }
}

#define xof_lanes_absorb_shared_long ENGINE_NAMESPACE(xof_lanes_absorb_shared_long)
void xof_lanes_absorb_shared_long(struct xof_lanes *xof, const uint8_t *in, size_t count);

/* The same bytes in every lane. */
ALWAYS_INLINE void xof_lanes_absorb_shared(struct xof_lanes *xof, const uint8_t *in,
                                           size_t length) {
    if (XOF_IS_SHORT(length)) {
        UNROLLED
        for (size_t k = 0; k < length / 8; k++) {
            xof_lanes_absorb_word(xof, lanes_broadcast(load64(in + 8 * k)), 8);
        }
    } else {
        xof_lanes_absorb_shared_long(xof, in, length / 8);
    }
    if (length % 8 != 0) {
        const uint64_t last = load_short(in + length - length % 8, length % 8);
        xof_lanes_absorb_word(xof, lanes_broadcast(last), length % 8);
    }
}

/* Whole words, each with its bytes reversed, where the offset need not be a constant. */
ALWAYS_INLINE void xof_lanes_absorb_swapped(struct xof_lanes *xof, const lane_word *in,
                                            size_t count) {
    const unsigned used = xof->offset % 8;
    unsigned at = xof->offset / 8;
    lane_word carry = lanes_broadcast(0);
    for (size_t index = 0; index < count; index++) {
        const lane_word word = lanes_swap_bytes(in[index]);
        xof->state[at++] ^= word << (8 * used) | carry;
        carry = word >> 1 >> (63 - 8 * used);
        if (at == XOF_RATE_WORDS) {
            xof_lanes_next_block(xof);
            at = 0;
        }
    }
    xof->state[at] ^= carry;
    xof->offset = 8 * at + used;
}

/* A byte string for each lane. */
#define xof_lanes_absorb_each ENGINE_NAMESPACE(xof_lanes_absorb_each)
void xof_lanes_absorb_each(struct xof_lanes *xof, const uint8_t *const in[XOF_LANES],
                           size_t length);

/* The padding but for its last bit, which xof_queue.c adds more cheaply to several at once. */
ALWAYS_INLINE void xof_lanes_end_message(struct xof_lanes *xof) {
    xof->state[xof->offset / 8] ^= (uint64_t)XOF_DOMAIN_BYTE << (xof->offset % 8 * 8);
}

ALWAYS_INLINE void xof_lanes_finish(struct xof_lanes *xof) {
    xof_lanes_end_message(xof);
    xof->state[XOF_RATE_WORDS - 1] ^= XOF_LAST_BIT;
    xof->offset = XOF_RATE;
}

/* The next 1 to 8 bytes, with zeros above them. */
ALWAYS_INLINE lane_word xof_lanes_squeeze_word(struct xof_lanes *xof, unsigned length) {
    if (xof->offset == XOF_RATE) {
        xof_lanes_next_block(xof);
    }
    const unsigned used = xof->offset % 8;
    unsigned end = xof->offset + length;
    lane_word word = xof->state[xof->offset / 8] >> (8 * used);
    if (end > XOF_RATE) {
        xof_lanes_next_block(xof);
        end -= XOF_RATE;
    }
    if (used + length > 8) {
        word |= xof->state[end / 8] << (64 - 8 * used);
    }
    xof->offset = end;
    return word & first_bytes_mask(length);
}

#define xof_lanes_squeeze_long ENGINE_NAMESPACE(xof_lanes_squeeze_long)
void xof_lanes_squeeze_long(struct xof_lanes *xof, lane_word *out, size_t count);

/* The next `length` bytes as WORDS_FOR_BYTES(length) words, whose spare bytes are zero. */
ALWAYS_INLINE void xof_lanes_squeeze(struct xof_lanes *xof, lane_word *out, size_t length) {
    if (XOF_IS_SHORT(length)) {
        UNROLLED
        for (size_t k = 0; k < length / 8; k++) {
            out[k] = xof_lanes_squeeze_word(xof, 8);
        }
    } else {
        xof_lanes_squeeze_long(xof, out, length / 8);
    }
    if (length % 8 != 0) {
        out[length / 8] = xof_lanes_squeeze_word(xof, length % 8);
    }
}

/* Ends the input and gives the only output, in whole words. */
ALWAYS_INLINE void xof_lanes_output(struct xof_lanes *xof, lane_word *out, size_t count) {
    xof_lanes_finish(xof);
    xof_lanes_squeeze(xof, out, 8 * count);
}

/* The same, with the bytes of each word reversed. */
ALWAYS_INLINE void xof_lanes_output_swapped(struct xof_lanes *xof, lane_word *out, size_t count) {
    xof_lanes_finish(xof);
    for (size_t done = 0; done < count; done += XOF_RATE_WORDS) {
        xof_lanes_next_block(xof);
        for (size_t index = 0; index < MIN_OF(count - done, XOF_RATE_WORDS); index++) {
            out[done + index] = lanes_swap_bytes(xof->state[index]);
        }
    }
}

/* The next `length` bytes of each lane, to strings of `stride` bytes whose rest is arbitrary.
 * `scratch` has room for one such string in each lane. */
ALWAYS_INLINE void xof_lanes_squeeze_strided(struct xof_lanes *xof, uint8_t *out, size_t stride,
                                             lane_word *scratch, size_t length) {
    xof_lanes_squeeze(xof, scratch, length);
    lanes_to_strided(out, stride, scratch, stride, XOF_LANES);
}

#define xof_lanes_squeeze_each ENGINE_NAMESPACE(xof_lanes_squeeze_each)
void xof_lanes_squeeze_each(struct xof_lanes *xof, uint8_t *const out[XOF_LANES], size_t length);

#endif

/* `length` bytes from words whose bytes are reversed. Spare bytes of the last word are ignored. */
ALWAYS_INLINE void xof_lanes_absorb_swapped_bytes(struct xof_lanes *xof, const lane_word *in,
                                                  size_t length) {
    xof_lanes_absorb_swapped(xof, in, length / 8);
    if (length % 8 != 0) {
        const lane_word last = lanes_swap_bytes(in[length / 8]);
        xof_lanes_absorb_word(xof, last & first_bytes_mask(length % 8), length % 8);
    }
}

#endif
