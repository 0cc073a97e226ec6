/* Keccak-p[1600] (FIPS 202, section 3) on 16 states, sliced by bits.
 *
 * AVX2 rotates a word in three instructions, and those are two fifths of keccak_avx2.c's work. Here
 * a byte holds one bit of eight states, so a rotation only moves bytes, which takes one.
 *
 * One word of all 16 states fills four registers, its quarters. Bit z is in byte z / 4 of quarter
 * z % 4, and each 128-bit half serves eight states. */
#ifndef KECCAK_SLICED_H
#define KECCAK_SLICED_H

#include "../../permutation.h"

/* Groups of XOF_LANES states, and so also the quarters of a word. */
#define SLICED_GROUPS 4
/* permute_sliced() costs between two and three of permute_lanes(). */
#define FEWEST_SLICED_GROUPS 3

struct sliced_words {
    lane_word word[XOF_STATE_WORDS][SLICED_GROUPS];
    lane_word effect[5][SLICED_GROUPS]; /* what theta will add to each column */
};

struct sliced_state {
    struct sliced_words current;
    struct sliced_words other;
};

/* Only the first `wanted` words of the result are valid. */
#define permute_sliced ENGINE_NAMESPACE(permute_sliced)
void permute_sliced(struct sliced_state *state, size_t wanted);

/* Exchanges the bits of `b` that `mask` picks with those of `a` that lie `distance` higher. */
ALWAYS_INLINE void exchange_bits(lane_word *a, lane_word *b, unsigned distance, uint64_t mask) {
    const lane_word change = (*a >> distance ^ *b) & mask;
    *a ^= change << distance;
    *b ^= change;
}

/* Exchanges the index of the register with the low two bits of the index within a byte. */
ALWAYS_INLINE void exchange_low_bits(lane_word words[SLICED_GROUPS]) {
    exchange_bits(&words[0], &words[1], 1, 0x5555555555555555);
    exchange_bits(&words[2], &words[3], 1, 0x5555555555555555);
    exchange_bits(&words[0], &words[2], 2, 0x3333333333333333);
    exchange_bits(&words[1], &words[3], 2, 0x3333333333333333);
}

#define NIBBLES 0x0F0F0F0F0F0F0F0F
/* The bytes of one lane of two registers, in turn. */
#define ZIPPED(lane) ZIPPED_FOUR(8 * (lane)), ZIPPED_FOUR(8 * (lane) + 4)
#define ZIPPED_FOUR(at) at, (at) + 32, (at) + 1, (at) + 33, (at) + 2, (at) + 34, (at) + 3, (at) + 35
/* Every second byte of 16. */
#define ALTERNATE(at) at, (at) + 2, (at) + 4, (at) + 6, (at) + 8, (at) + 10, (at) + 12, (at) + 14

/* From one word of each group to that word's quarters. */
ALWAYS_INLINE void slice(lane_word words[SLICED_GROUPS]) {
    UNROLLED
    for (int k = 0; k < SLICED_GROUPS; k += 2) {
        lane_word low = words[k];
        lane_word high = words[k + 1];
        exchange_bits(&low, &high, 4, NIBBLES);
        words[k] = (lane_word)VECTOR_PICK(lane_bytes, low, high, ZIPPED(0), ZIPPED(2));
        words[k + 1] = (lane_word)VECTOR_PICK(lane_bytes, low, high, ZIPPED(1), ZIPPED(3));
    }
    exchange_low_bits(words);
}

ALWAYS_INLINE lane_word unzip_bytes(lane_word word) {
    return (lane_word)VECTOR_PICK(lane_bytes, word, word, ALTERNATE(0), ALTERNATE(1), ALTERNATE(16),
                                  ALTERNATE(17));
}

/* Word `index` of each group. */
ALWAYS_INLINE void unslice(lane_word words[SLICED_GROUPS], const struct sliced_state *state,
                           size_t index) {
    UNROLLED
    for (int quarter = 0; quarter < SLICED_GROUPS; quarter++) {
        words[quarter] = state->current.word[index][quarter];
    }
    exchange_low_bits(words);
    UNROLLED
    for (int k = 0; k < SLICED_GROUPS; k += 2) {
        const lane_word even_lanes = unzip_bytes(words[k]);
        const lane_word odd_lanes = unzip_bytes(words[k + 1]);
        words[k] = VECTOR_PICK(lane_word, even_lanes, odd_lanes, 0, 4, 2, 6);
        words[k + 1] = VECTOR_PICK(lane_word, even_lanes, odd_lanes, 1, 5, 3, 7);
        exchange_bits(&words[k], &words[k + 1], 4, NIBBLES);
    }
}

/* Flips bit 63 of a word, in every state. */
ALWAYS_INLINE void sliced_flip_top_bit(struct sliced_state *state, size_t index) {
    const uint64_t last_byte = (uint64_t)0xFF << 56;
    state->current.word[index][3] ^= (lane_word){0, last_byte, 0, last_byte};
}

/* Zeroes the words from `first` on. */
ALWAYS_INLINE void sliced_clear(struct sliced_state *state, size_t first) {
    for (size_t index = first; index < XOF_STATE_WORDS; index++) {
        const lane_word zero = lanes_in_register(lanes_broadcast(0));
        UNROLLED
        for (int quarter = 0; quarter < SLICED_GROUPS; quarter++) {
            state->current.word[index][quarter] = zero;
        }
    }
}

#undef NIBBLES
#undef ZIPPED
#undef ZIPPED_FOUR
#undef ALTERNATE

#endif
