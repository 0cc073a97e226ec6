#include "xof_lanes.h"
#include "constant_time.h"

#if XOF_LANES > 1

/* Byte strings pass through lane order in pieces of this many words. */
#define PIECE_WORDS 8
#define PIECE_BYTES ((size_t)8 * PIECE_WORDS)

/* Whole words. What spills over a word's end is carried to the next, so each is XORed in once. */
ALWAYS_INLINE void absorb_words(struct xof_lanes *xof, const void *in, int shared, size_t count) {
    const unsigned used = xof->offset % 8;
    unsigned at = xof->offset / 8;
    lane_word carry = {0};
    for (size_t k = 0; k < count; k++) {
        lane_word word = shared ? lanes_broadcast(load64((const uint8_t *)in + 8 * k))
                                : ((const lane_word *)in)[k];
        if (used != 0) {
            const lane_word shifted = word << (8 * used) | carry;
            carry = word >> (64 - 8 * used);
            word = shifted;
        }
        xof->state[at++] ^= word;
        if (at == XOF_RATE_WORDS) {
            xof_lanes_next_block(xof);
            at = 0;
        }
    }
    xof->state[at] ^= carry;
    xof->offset = 8 * at + used;
}

void xof_lanes_absorb_long(struct xof_lanes *xof, const lane_word *in, size_t count) {
    absorb_words(xof, in, 0, count);
}

void xof_lanes_absorb_shared_long(struct xof_lanes *xof, const uint8_t *in, size_t count) {
    absorb_words(xof, in, 1, count);
}

void xof_lanes_absorb_each(struct xof_lanes *xof, const uint8_t *const in[XOF_LANES],
                           size_t length) {
    lane_word piece[PIECE_WORDS];
    for (size_t done = 0; done < length; done += PIECE_BYTES) {
        const size_t taken = MIN_OF(length - done, PIECE_BYTES);
        const uint8_t *rest[XOF_LANES];
        for (unsigned lane = 0; lane < XOF_LANES; lane++) {
            rest[lane] = in[lane] + done;
        }
        lanes_from_bytes(piece, rest, taken);
        xof_lanes_absorb(xof, piece, taken);
    }
    wipe(piece, sizeof piece);
}

void xof_lanes_squeeze_long(struct xof_lanes *xof, lane_word *out, size_t count) {
    while (count > 0 && xof->offset % 8 == 0) {
        if (xof->offset == XOF_RATE) {
            xof_lanes_next_block(xof);
        }
        const lane_word *from = &xof->state[xof->offset / 8];
        const unsigned taken = (unsigned)MIN_OF(count, (XOF_RATE - xof->offset) / 8);
        for (unsigned k = 0; k < taken; k++) {
            *out++ = lanes_in_register(from[k]);
        }
        xof->offset += 8 * taken;
        count -= taken;
    }
    for (; count > 0; count--) {
        *out++ = xof_lanes_squeeze_word(xof, 8);
    }
}

void xof_lanes_squeeze_each(struct xof_lanes *xof, uint8_t *const out[XOF_LANES], size_t length) {
    lane_word piece[PIECE_WORDS];
    for (size_t done = 0; done < length; done += PIECE_BYTES) {
        const size_t taken = MIN_OF(length - done, PIECE_BYTES);
        uint8_t *rest[XOF_LANES];
        for (unsigned lane = 0; lane < XOF_LANES; lane++) {
            rest[lane] = out[lane] + done;
        }
        xof_lanes_squeeze(xof, piece, taken);
        lanes_to_bytes(rest, piece, taken);
    }
    wipe(piece, sizeof piece);
}

#endif
