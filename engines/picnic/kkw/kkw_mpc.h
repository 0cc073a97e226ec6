/* The multi-party computation of Picnic2 or Picnic3 on a batch of instances. Every array argument
 * has `groups` entries, at most SLICE_GROUPS. All values are bit strings.
 *
 * A party's broadcast is linear in its tape once the masked values are known. So the protocol is
 * run on the sum of the tapes alone, and each broadcast is worked out afterwards, one party at a
 * time. */
#ifndef PICNIC_KKW_MPC_H
#define PICNIC_KKW_MPC_H

#include <stdbool.h>

#include "lowmc.h"
#include "statement.h"

struct kkw_tape {
    lane_word word[STRING_WORDS(TAPE_BITS)];
};

struct kkw_broadcast {
    lane_word word[STRING_WORDS(BROADCAST_BITS)];
};

/* What a group's parties have in common. */
struct kkw_record {
    lane_word masked_key[BLOCK_WORDS];
    lane_word aux[STRING_WORDS(AUX_BITS)];
    struct operands masked[LOWMC_ROUNDS];
};

/* In Picnic2 this many parties go through each round together, while its tables are in the cache.
 */
#define MPC_PARTIES_AT_ONCE (PICNIC_SCHEME == 2 && SLICE_GROUPS > 1 ? 8 : 1)

struct mpc_party {
    const struct kkw_tape *tapes;
    struct kkw_broadcast *broadcasts;
};

struct mpc_scratch {
    struct lowmc_run values;
#if PICNIC_SCHEME == 2
    struct lowmc_run masks[MPC_PARTIES_AT_ONCE];
#endif
};

/* Clears the product shares in the lanes where `lanes` is all ones. */
#define mpc_drop_products ENGINE_NAMESPACE(mpc_drop_products)
void mpc_drop_products(struct kkw_tape *tape, const lane_word *lanes);

/* From the sum of all tapes: `aux`, and in `masked_key` the key's mask. */
#define mpc_preprocess ENGINE_NAMESPACE(mpc_preprocess)
void mpc_preprocess(struct mpc_scratch *scratch, struct kkw_record *records,
                    const struct kkw_tape *sums, unsigned groups);

/* Sets `masked` from `masked_key`. `sums` adds up the tapes that are known, and `rest` what else is
 * broadcast: aux, and the hidden party's broadcast. Returns zero if every lane ends at the
 * ciphertext. */
#define mpc_online ENGINE_NAMESPACE(mpc_online)
MUST_CHECK uint64_t mpc_online(struct mpc_scratch *scratch, struct kkw_record *records,
                               const struct kkw_tape *sums, const struct kkw_broadcast *rest,
                               const struct statement *statement, unsigned groups);

/* Sets the broadcasts of at most MPC_PARTIES_AT_ONCE parties. The last party's still lacks aux. */
#define mpc_broadcast_each ENGINE_NAMESPACE(mpc_broadcast_each)
void mpc_broadcast_each(struct mpc_scratch *scratch, const struct mpc_party *parties, size_t count,
                        const struct kkw_record *records, unsigned groups);

static inline void mpc_broadcast(struct mpc_scratch *scratch, struct kkw_broadcast *broadcasts,
                                 const struct kkw_record *records, const struct kkw_tape *tapes,
                                 unsigned groups) {
    mpc_broadcast_each(scratch, &(struct mpc_party){tapes, broadcasts}, 1, records, groups);
}

/* aux stands where the product shares do, at the start of a broadcast. */
static inline void mpc_add_aux(struct kkw_broadcast *broadcast, const struct kkw_record *record,
                               lane_word lanes) {
    for (size_t index = 0; index < PICNIC_WORDS(AUX_BITS); index++) {
        broadcast->word[index] ^= record->aux[index] & lanes;
    }
}

/* The steps of the online phase that both schemes share. */

static inline void mpc_values_start(struct lowmc_run *values, const struct kkw_record *records,
                                    unsigned groups) {
    for (unsigned group = 0; group < groups; group++) {
        memcpy(values->block[group], records[group].masked_key, sizeof values->block[group]);
    }
    lowmc_start(values, groups);
}

/* Notes the operands that `layer` holds without their public offset, and turns it into the masked
 * results of the gates, except for the shares of the known tapes. */
ALWAYS_INLINE void mpc_values_round(lane_word layer[LAYER_WORDS], struct operands *masked,
                                    const uint64_t offset[LAYER_WORDS],
                                    const struct kkw_broadcast *rest, size_t position) {
    UNROLLED_WORDS
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        layer[index] ^= offset[index];
    }
    sbox_operands(masked, layer);
    bits_get(layer, rest->word, position, LAYER_BITS);
    UNROLLED_WORDS
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        layer[index] ^= masked->left[index] & masked->right[index];
    }
}

/* Zero if `block`, an unmasked output without its public offset, is the ciphertext. */
static inline uint64_t mpc_output_difference(lane_word block[BLOCK_WORDS],
                                             const struct statement *statement) {
    lane_word difference = lanes_broadcast(0);
    bits_add_block(block, statement->ciphertext);
    for (size_t index = 0; index < BLOCK_WORDS; index++) {
        difference |= block[index] ^ statement->offsets.output[index];
    }
    return lanes_or(difference);
}

#endif
