/* Picnic3's preprocessing and online phase (specification, sections 7.4 and 7.5; Kales and
 * Zaverucha, "Improving the Performance of the Picnic Signature Scheme", section 5).
 *
 * For each round a tape holds shares of the masks at the S-boxes' inputs, then of the products. The
 * output's mask is zero, so no party runs a linear layer. With a partial S-box layer, which is this
 * engine's extension, the first round covers the whole block: see docs/reference/picnic.md. */
#include "common.h"

#if PICNIC_SCHEME == 3

#include "picnic3_rounds.h"

void mpc_drop_products(struct kkw_tape *tape, const lane_word *lanes) {
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        const size_t start = products_of(round);
        const size_t end = 2 * position_of(round + 1);
        for (size_t index = start / 64; index < PICNIC_WORDS(end); index++) {
            tape->word[index] &= ~(*lanes & (bits_mask(end, index) ^ bits_mask(start, index)));
        }
    }
}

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

uint64_t mpc_online(struct mpc_scratch *scratch, struct kkw_record *records,
                    const struct kkw_tape *sums, const struct kkw_broadcast *rest,
                    const struct statement *statement, unsigned groups) {
    struct lowmc_run *run = &scratch->values;
    online_start(run, records, sums, rest, groups);
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        lowmc_read(run, round);
        for (unsigned group = 0; group < groups; group++) {
            online_gates(run->layer[group], &records[group], &sums[group], &rest[group],
                         &statement->offsets, round);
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
#if LOWMC_ROUNDS * LAYER_WORDS <= UNROLLED_ROUND_WORDS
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

void mpc_broadcast_each(struct mpc_scratch *scratch, const struct mpc_party *parties, size_t count,
                        const struct kkw_record *records, unsigned groups) {
    (void)scratch, (void)count;
    for (unsigned group = 0; group < groups; group++) {
        broadcast_of_group(&parties->broadcasts[group], &records[group], &parties->tapes[group]);
    }
}

#endif
