/* Picnic3's preprocessing and online phase (specification, sections 7.4 and 7.5; Kales and
 * Zaverucha, "Improving the Performance of the Picnic Signature Scheme", section 5).
 *
 * For each round a tape holds shares of the masks at the S-boxes' inputs, then of the products. The
 * output's mask is zero, so no party runs a linear layer. With a partial S-box layer, which is this
 * engine's extension, the first round covers the whole block: see docs/picnic.md. */
#include "common.h"

#if PICNIC_SCHEME == 3

#include "kkw_mpc.h"

#define PARTIAL_LAYER (LAYER_BITS < LOWMC_BITS)

/* Where a round starts in aux and in a broadcast. On a tape it starts at twice that. */
ALWAYS_INLINE size_t position_of(size_t round) {
    return round == 0 ? 0 : LOWMC_BITS + (round - 1) * LAYER_BITS;
}

ALWAYS_INLINE size_t products_of(size_t round) {
    return position_of(round) + position_of(round + 1);
}

void mpc_drop_products(struct kkw_tape *tape, const lane_word *lanes) {
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        const size_t start = products_of(round);
        const size_t end = 2 * position_of(round + 1);
        for (size_t index = start / 64; index < PICNIC_WORDS(end); index++) {
            tape->word[index] &= ~(*lanes & (bits_mask(end, index) ^ bits_mask(start, index)));
        }
    }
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

/* `block` comes in as the mask that the S-boxes must deliver, in the form of input plus shift, and
 * leaves as the mask of the round's input. */
ALWAYS_INLINE void preprocess_round(struct kkw_record *record, lane_word block[BLOCK_WORDS],
                                    const struct kkw_tape *sum, size_t round) {
    lane_word mask[LAYER_WORDS];
    lane_word aux[LAYER_WORDS];
    lane_word gates[LAYER_WORDS];
    struct operands masks;
    bits_get(mask, sum->word, 2 * position_of(round), LAYER_BITS);
    bits_get(aux, sum->word, products_of(round), LAYER_BITS);
    sbox_operands(&masks, mask);
    UNROLLED_WORDS
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        block[index] ^= mask[index];
    }
    sbox_shift_to_gates(gates, block);
    UNROLLED_WORDS
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        aux[index] ^= gates[index] ^ (masks.left[index] & masks.right[index]);
        block[index] = (block[index] & ~bits_mask(LAYER_BITS, index)) | mask[index];
    }
    bits_add(record->aux, position_of(round), aux, LAYER_BITS);
}

void mpc_preprocess(struct mpc_scratch *scratch, struct kkw_record *records,
                    const struct kkw_tape *sums, unsigned groups) {
    struct lowmc_run *run = &scratch->values;
    for (unsigned group = 0; group < groups; group++) {
        bits_get(run->block[group], sums[group].word, 0, LOWMC_BITS);
    }
    lowmc_start_backwards(run, groups);
    for (unsigned group = 0; group < groups; group++) {
        memcpy(records[group].masked_key, run->block[group], sizeof run->block[group]);
        bits_clear(records[group].aux, STRING_WORDS(AUX_BITS));
        bits_clear(run->block[group], BLOCK_WORDS);
    }
    for (size_t round = LOWMC_ROUNDS; round-- > 0;) {
        lowmc_step_back(run, round);
        for (unsigned group = 0; group < groups; group++) {
            preprocess_round(&records[group], run->block[group], &sums[group], round);
        }
    }
#if PARTIAL_LAYER
    /* Beyond the layer, the first round's products make up for what the tapes' masks lack. */
    for (unsigned group = 0; group < groups; group++) {
        for (size_t index = 0; index < BLOCK_WORDS; index++) {
            records[group].aux[index] ^= run->block[group][index] & ~bits_mask(LAYER_BITS, index);
        }
        add_beyond_layer(records[group].aux, sums[group].word, 0);
        add_beyond_layer(records[group].aux, sums[group].word, products_of(0));
    }
#endif
}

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

uint64_t mpc_online(struct mpc_scratch *scratch, struct kkw_record *records,
                    const struct kkw_tape *sums, const struct kkw_broadcast *rest,
                    const struct statement *statement, unsigned groups) {
    struct lowmc_run *run = &scratch->values;
    mpc_values_start(run, records, groups);
#if PARTIAL_LAYER
    for (unsigned group = 0; group < groups; group++) {
        bits_clear(run->block[group], BLOCK_WORDS);
        add_beyond_layer(run->block[group], sums[group].word, products_of(0));
        add_beyond_layer(run->block[group], rest[group].word, 0);
    }
    lowmc_add_block(run);
#endif
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        lowmc_read(run, round);
        for (unsigned group = 0; group < groups; group++) {
            struct operands *masked = &records[group].masked[round];
            lane_word share[LAYER_WORDS];
            mpc_values_round(run->layer[group], masked, statement->offsets.layer[round],
                             &rest[group], position_of(round));
            share_of_round(share, masked, &sums[group], round);
            UNROLLED_WORDS
            for (size_t index = 0; index < LAYER_WORDS; index++) {
                run->layer[group][index] ^= share[index];
            }
        }
        lowmc_advance(run, round);
    }
    lowmc_finish(run);
    uint64_t difference = 0;
    for (unsigned group = 0; group < groups; group++) {
        difference |= mpc_output_difference(run->block[group], statement);
    }
    return difference;
}

static void broadcast_of_group(struct kkw_broadcast *restrict broadcast,
                               const struct kkw_record *restrict record,
                               const struct kkw_tape *restrict tape) {
    bits_clear(broadcast->word, STRING_WORDS(BROADCAST_BITS));
    /* Few rounds are worth unrolling, so that every shift is a constant. */
#if XOF_LANES > 1 && LOWMC_ROUNDS * LAYER_WORDS <= 24
    UNROLLED_WORDS
#endif
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        lane_word share[LAYER_WORDS];
        share_of_round(share, &record->masked[round], tape, round);
        bits_add(broadcast->word, position_of(round), share, LAYER_BITS);
    }
#if PARTIAL_LAYER
    add_beyond_layer(broadcast->word, tape->word, products_of(0));
#endif
}

void mpc_broadcast(struct mpc_scratch *scratch, struct kkw_broadcast *broadcasts,
                   const struct kkw_record *records, const struct kkw_tape *tapes,
                   unsigned groups) {
    (void)scratch;
    for (unsigned group = 0; group < groups; group++) {
        broadcast_of_group(&broadcasts[group], &records[group], &tapes[group]);
    }
}

#endif
