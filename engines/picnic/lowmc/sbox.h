/* The wiring of the S-box layer, on bit strings in lane order. S-box m owns bits 3m to 3m + 2,
 * called c, b and a, and its three AND gates are ab, bc and ca (specification, section 6.4.4). */
#ifndef PICNIC_SBOX_H
#define PICNIC_SBOX_H

#include "bitstring.h"

/* The two inputs of each AND gate of a round. */
struct operands {
    lane_word left[LAYER_WORDS];
    lane_word right[LAYER_WORDS];
};

#define EVERY_THIRD_BIT 0x9249249249249249

/* Word `index` of the layer in which bit `to` of each box is that box's bit `from`. */
ALWAYS_INLINE lane_word sbox_move(const lane_word *layer, size_t index, unsigned from,
                                  unsigned to) {
    const uint64_t mask = EVERY_THIRD_BIT >> (to + 2 * index) % 3 & bits_mask(LAYER_BITS, index);
    lane_word word = layer[index];
    if (from > to) {
        word <<= from - to;
        if (index + 1 < LAYER_WORDS && (mask << (64 - (from - to))) != 0) {
            word |= layer[index + 1] >> (64 - (from - to));
        }
    } else if (from < to) {
        word >>= to - from;
        if (index > 0 && (mask >> (64 - (to - from))) != 0) {
            word |= layer[index - 1] << (64 - (to - from));
        }
    }
    return word & mask;
}

/* Bits beyond the layer are ignored, here and below. */
ALWAYS_INLINE void sbox_operands(struct operands *restrict out, const lane_word *restrict in) {
    UNROLLED_WORDS
    for (size_t k = 0; k < LAYER_WORDS; k++) {
        out->left[k] = sbox_move(in, k, 2, 0) | sbox_move(in, k, 1, 1) | sbox_move(in, k, 0, 2);
        out->right[k] = sbox_move(in, k, 1, 0) | sbox_move(in, k, 0, 1) | sbox_move(in, k, 2, 2);
    }
}

/* The terms of a product that take one factor from each side. */
ALWAYS_INLINE lane_word sbox_cross(const struct operands *one, const struct operands *other,
                                   size_t index) {
    return (one->left[index] & other->right[index]) ^ (one->right[index] & other->left[index]);
}

/* The layer's output is its linear part applied to (input + shift), where the gates' results
 * (g0, g1, g2) of a box give the shift (g0 + g2, g1 + g2, g1). */
ALWAYS_INLINE void sbox_gates_to_shift(lane_word *restrict out, const lane_word *restrict in) {
    UNROLLED_WORDS
    for (size_t k = 0; k < LAYER_WORDS; k++) {
        out[k] = sbox_move(in, k, 0, 0) ^ sbox_move(in, k, 1, 1) ^ sbox_move(in, k, 2, 0) ^
                 sbox_move(in, k, 2, 1) ^ sbox_move(in, k, 1, 2);
    }
}

ALWAYS_INLINE void sbox_shift_to_gates(lane_word *restrict out, const lane_word *restrict in) {
    UNROLLED_WORDS
    for (size_t k = 0; k < LAYER_WORDS; k++) {
        out[k] = sbox_move(in, k, 0, 0) ^ sbox_move(in, k, 2, 2) ^ sbox_move(in, k, 1, 0) ^
                 sbox_move(in, k, 2, 1) ^ sbox_move(in, k, 2, 0) ^ sbox_move(in, k, 1, 2);
    }
}

#endif
