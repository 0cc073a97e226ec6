/* Picnic2's preprocessing and online phase (specification 2.1, sections 7.4 and 7.5).
 *
 * A tape holds a share of the key's mask, then two bits for each AND gate: shares of the gate's
 * fresh output mask and of the product of its input masks. Every party runs the linear layers on
 * its masks, and ends its broadcast with its share of the output's mask. */
#include "common.h"

#if PICNIC_SCHEME == 2

#include "kkw_mpc.h"

#define EVEN_BITS 0xAAAAAAAAAAAAAAAA
#define ODD_BITS 0x5555555555555555

void mpc_drop_products(struct kkw_tape *tape, const lane_word *lanes) {
    const uint64_t products = LOWMC_BITS % 2 == 0 ? ODD_BITS : EVEN_BITS;
    for (size_t index = LOWMC_BITS / 64; index < PICNIC_WORDS(TAPE_BITS); index++) {
        tape->word[index] &= ~(*lanes & (products & ~bits_mask(LOWMC_BITS, index)));
    }
}

ALWAYS_INLINE lane_word exchange_bits(lane_word word, uint64_t mask, unsigned distance) {
    const lane_word change = (word ^ word >> distance) & mask;
    return word ^ change ^ change << distance;
}

/* The first bit of each of 32 pairs goes to the upper half, the second to the lower. */
ALWAYS_INLINE lane_word separate_pairs(lane_word word) {
    word = exchange_bits(word, 0x2222222222222222, 1);
    word = exchange_bits(word, 0x0C0C0C0C0C0C0C0C, 2);
    word = exchange_bits(word, 0x00F000F000F000F0, 4);
    return lanes_separate_bytes(word);
}

/* Replaces the masks at the S-boxes' inputs, in `layer`, by the gates' fresh masks. */
ALWAYS_INLINE void masks_round(struct operands *restrict masks, lane_word *restrict products,
                               lane_word *restrict layer, const struct kkw_tape *restrict tape,
                               size_t round) {
    const size_t start = LOWMC_BITS + 2 * round * LAYER_BITS;
    sbox_operands(masks, layer);
    UNROLLED_WORDS
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        const lane_word first = separate_pairs(bits_window(tape->word + 2 * index, start));
        lane_word fresh = first & 0xFFFFFFFF00000000;
        lane_word product = first << 32;
        if (64 * index + 32 < LAYER_BITS) {
            const lane_word second = separate_pairs(bits_window(tape->word + 2 * index + 1, start));
            fresh |= second >> 32;
            product |= second & 0xFFFFFFFF;
        }
        layer[index] = fresh & bits_mask(LAYER_BITS, index);
        products[index] = product & bits_mask(LAYER_BITS, index);
    }
}

static void masks_start(struct lowmc_run *masks, const struct kkw_tape *tapes, unsigned groups) {
    for (unsigned group = 0; group < groups; group++) {
        bits_get(masks->block[group], tapes[group].word, 0, LOWMC_BITS);
    }
    lowmc_start(masks, groups);
}

void mpc_preprocess(struct mpc_scratch *scratch, struct kkw_record *records,
                    const struct kkw_tape *sums, unsigned groups) {
    struct lowmc_run *run = scratch->masks;
    masks_start(run, sums, groups);
    for (unsigned group = 0; group < groups; group++) {
        bits_get(records[group].masked_key, sums[group].word, 0, LOWMC_BITS);
        bits_clear(records[group].aux, STRING_WORDS(AUX_BITS));
    }
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        lowmc_read(run, round);
        for (unsigned group = 0; group < groups; group++) {
            struct operands masks;
            lane_word aux[LAYER_WORDS];
            masks_round(&masks, aux, run->layer[group], &sums[group], round);
            UNROLLED_WORDS
            for (size_t index = 0; index < LAYER_WORDS; index++) {
                aux[index] ^= masks.left[index] & masks.right[index];
            }
            bits_add(records[group].aux, round * LAYER_BITS, aux, LAYER_BITS);
        }
        lowmc_advance(run, round);
    }
}

ALWAYS_INLINE void share_of_round(lane_word *restrict share, const struct operands *masked,
                                  lane_word *restrict layer, const struct kkw_tape *tape,
                                  size_t round) {
    struct operands masks;
    masks_round(&masks, share, layer, tape, round);
    UNROLLED_WORDS
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        share[index] ^= layer[index] ^ sbox_cross(masked, &masks, index);
    }
}

uint64_t mpc_online(struct mpc_scratch *scratch, struct kkw_record *records,
                    const struct kkw_tape *sums, const struct kkw_broadcast *rest,
                    const struct statement *statement, unsigned groups) {
    struct lowmc_run *values = &scratch->values;
    struct lowmc_run *masks = scratch->masks;
    mpc_values_start(values, records, groups);
    masks_start(masks, sums, groups);
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        lowmc_read(values, round);
        lowmc_read(masks, round);
        for (unsigned group = 0; group < groups; group++) {
            struct operands *masked = &records[group].masked[round];
            lane_word share[LAYER_WORDS];
            mpc_values_round(values->layer[group], masked, statement->offsets.layer[round],
                             &rest[group], round * LAYER_BITS);
            share_of_round(share, masked, masks->layer[group], &sums[group], round);
            UNROLLED_WORDS
            for (size_t index = 0; index < LAYER_WORDS; index++) {
                values->layer[group][index] ^= share[index];
            }
        }
        lowmc_advance(values, round);
        lowmc_advance(masks, round);
    }
    lowmc_finish(values);
    lowmc_finish(masks);
    uint64_t difference = 0;
    for (unsigned group = 0; group < groups; group++) {
        lane_word output[BLOCK_WORDS];
        bits_get(output, rest[group].word, GATE_COUNT, LOWMC_BITS);
        for (size_t index = 0; index < BLOCK_WORDS; index++) {
            output[index] ^= values->block[group][index] ^ masks->block[group][index];
        }
        difference |= mpc_output_difference(output, statement);
    }
    return difference;
}

static void broadcast_round(struct lowmc_run *restrict run,
                            struct kkw_broadcast *restrict broadcasts,
                            const struct kkw_record *records, const struct kkw_tape *tapes,
                            unsigned groups, size_t round) {
    lowmc_read(run, round);
    for (unsigned group = 0; group < groups; group++) {
        lane_word share[LAYER_WORDS];
        share_of_round(share, &records[group].masked[round], run->layer[group], &tapes[group],
                       round);
        bits_add(broadcasts[group].word, round * LAYER_BITS, share, LAYER_BITS);
    }
    lowmc_advance(run, round);
}

void mpc_broadcast_each(struct mpc_scratch *scratch, const struct mpc_party *parties, size_t count,
                        const struct kkw_record *records, unsigned groups) {
    for (size_t index = 0; index < count; index++) {
        masks_start(&scratch->masks[index], parties[index].tapes, groups);
        for (unsigned group = 0; group < groups; group++) {
            bits_clear(parties[index].broadcasts[group].word, STRING_WORDS(BROADCAST_BITS));
        }
    }
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        for (size_t index = 0; index < count; index++) {
            broadcast_round(&scratch->masks[index], parties[index].broadcasts, records,
                            parties[index].tapes, groups, round);
        }
    }
    for (size_t index = 0; index < count; index++) {
        struct lowmc_run *run = &scratch->masks[index];
        lowmc_finish(run);
        for (unsigned group = 0; group < groups; group++) {
            bits_add(parties[index].broadcasts[group].word, GATE_COUNT, run->block[group],
                     LOWMC_BITS);
        }
    }
}

#endif
