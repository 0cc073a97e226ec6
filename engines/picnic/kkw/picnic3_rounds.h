/* Where a round of Picnic3 lies on a tape, and the steps of its online phase. The masked prover
 * takes the same steps on each share. */
#ifndef PICNIC_PICNIC3_ROUNDS_H
#define PICNIC_PICNIC3_ROUNDS_H

#include "kkw_mpc.h"

#define PARTIAL_LAYER (LAYER_BITS < LOWMC_BITS)

/* Rounds of this many words in all are worth unrolling, so that every shift is a constant. */
#define UNROLLED_ROUND_WORDS 24

/* Where a round starts in aux and in a broadcast. On a tape it starts at twice that. */
ALWAYS_INLINE size_t position_of(size_t round) {
    return round == 0 ? 0 : LOWMC_BITS + (round - 1) * LAYER_BITS;
}

ALWAYS_INLINE size_t products_of(size_t round) {
    return position_of(round) + position_of(round + 1);
}

#if PARTIAL_LAYER
/* Adds the bits beyond the layer of the block at `offset`. */
static void add_beyond_layer(lane_word *out, const lane_word *string, size_t offset) {
    for (size_t index = 0; index < BLOCK_WORDS; index++) {
        out[index] ^= bits_window(string + index, offset) &
                      (bits_mask(LOWMC_BITS, index) ^ bits_mask(LAYER_BITS, index));
    }
}
#endif

ALWAYS_INLINE void share_of_round(lane_word *restrict share, const struct operands *masked,
                                  const struct kkw_tape *tape, size_t round) {
    lane_word mask[LAYER_WORDS];
    struct operands masks;
    bits_get(mask, tape->word, 2 * position_of(round), LAYER_BITS);
    bits_get(share, tape->word, products_of(round), LAYER_BITS);
    sbox_operands(&masks, mask);
    UNROLLED_WORDS
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        share[index] ^= sbox_cross(masked, &masks, index);
    }
}

ALWAYS_INLINE void online_start(struct lowmc_run *run, const struct kkw_record *records,
                                const struct kkw_tape *sums, const struct kkw_broadcast *rest,
                                unsigned groups) {
    mpc_values_start(run, records, groups);
#if PARTIAL_LAYER
    for (unsigned group = 0; group < groups; group++) {
        bits_clear(run->block[group], BLOCK_WORDS);
        add_beyond_layer(run->block[group], sums[group].word, products_of(0));
        add_beyond_layer(run->block[group], rest[group].word, 0);
    }
    lowmc_add_block(run);
#else
    (void)sums, (void)rest;
#endif
}

/* Turns `layer` from the S-boxes' masked inputs into the gates' masked results. */
ALWAYS_INLINE void online_gates(lane_word layer[LAYER_WORDS], struct kkw_record *record,
                                const struct kkw_tape *sum, const struct kkw_broadcast *rest,
                                const lowmc_offsets *offsets, size_t round) {
    lane_word share[LAYER_WORDS];
    mpc_values_round(layer, &record->masked[round], offsets->layer[round], rest,
                     position_of(round));
    share_of_round(share, &record->masked[round], sum, round);
    UNROLLED_WORDS
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        layer[index] ^= share[index];
    }
}

#endif
