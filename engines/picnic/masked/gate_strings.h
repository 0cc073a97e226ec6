/* A party's broadcast for all rounds at once. Its gates do not depend on each other, so their
 * operands are laid end to end, as the broadcast is, and one call of a gadget covers them all. */
#ifndef PICNIC_GATE_STRINGS_H
#define PICNIC_GATE_STRINGS_H

#include "picnic3_rounds.h"

#define GATE_WORDS PICNIC_WORDS(BROADCAST_BITS)

#if LOWMC_ROUNDS * LAYER_WORDS <= UNROLLED_ROUND_WORDS
#define UNROLLED_GATES UNROLLED
#else
#define UNROLLED_GATES _Pragma("GCC unroll 1")
#endif

/* The two inputs of every AND gate. All other bits are zero. */
struct gate_strings {
    lane_word left[STRING_WORDS(BROADCAST_BITS)];
    lane_word right[STRING_WORDS(BROADCAST_BITS)];
};

enum tape_part { INPUT_MASKS, PRODUCT_SHARES };

/* The bits of word `index` from `start` to just before `end`. */
ALWAYS_INLINE uint64_t bits_between(size_t start, size_t end, size_t index) {
    return bits_mask(end, index) ^ bits_mask(start, index);
}

/* Sets GATE_WORDS words. */
ALWAYS_INLINE void gather_rounds(lane_word *restrict out, const struct kkw_tape *restrict tape,
                                 enum tape_part part) {
    lane_word word = 0;
    UNROLLED_GATES
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        const size_t start = position_of(round);
        const size_t end = position_of(round + 1);
        UNROLLED_GATES
        for (size_t index = start / 64; index < PICNIC_WORDS(end); index++) {
            const lane_word earlier = 64 * index < start ? word : 0;
            const lane_word field =
                bits_window(tape->word + index, part == INPUT_MASKS ? start : end);
            word = earlier | (field & bits_between(start, end, index));
            out[index] = word;
        }
    }
}

/* Where word `index` has bit `bit` of an S-box. Only the first round has bits beyond its layer. */
ALWAYS_INLINE uint64_t box_bits(size_t index, unsigned bit) {
    const size_t phase = bit + 2 * index;
    return (EVERY_THIRD_BIT >> phase % 3 & bits_mask(LAYER_BITS, index)) |
           (EVERY_THIRD_BIT >> (phase + LOWMC_BITS) % 3 &
            bits_between(LOWMC_BITS, BROADCAST_BITS, index));
}

/* As sbox_operands, for word `index` of the S-boxes' inputs. */
ALWAYS_INLINE void set_gate_operands(struct gate_strings *restrict out,
                                     const lane_word in[restrict GATE_WORDS], size_t index) {
    const lane_word before = index > 0 ? in[index - 1] : 0;
    const lane_word word = in[index];
    const lane_word after = index + 1 < GATE_WORDS ? in[index + 1] : 0;
    const uint64_t c = box_bits(index, 0);
    const uint64_t b = box_bits(index, 1);
    const uint64_t a = box_bits(index, 2);
    out->left[index] =
        ((word << 2 | after >> 62) & c) | (word & b) | ((word >> 2 | before << 62) & a);
    out->right[index] =
        ((word << 1 | after >> 63) & c) | ((word >> 1 | before << 63) & b) | (word & a);
}

#endif
