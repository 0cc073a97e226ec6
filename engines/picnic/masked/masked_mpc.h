/* Picnic3's preprocessing and online phase on shares.
 *
 * Every step is linear but for its AND gates. So the steps of kkw_mpc.h are taken on each share,
 * which gives the products within a share, and masked_complete_and adds those across the two. The
 * padding of a string is then the same in both shares, and need not be zero.
 *
 * Reference: Aranha, Berndt, Eisenbarth, Seker, Takahashi, Wilke and Zaverucha, "Side-Channel
 * Protections for Picnic Signatures", TCHES 2021, algorithms 5 to 10. */
#ifndef PICNIC_MASKED_MPC_H
#define PICNIC_MASKED_MPC_H

#include "gadgets.h"
#include "gate_strings.h"

#if PICNIC_SCHEME != 3
#error "PICNIC_MASKED needs PICNIC_SCHEME 3"
#endif

struct masked_mpc {
    struct kkw_tape sum[SHARES];
    struct kkw_record record[SHARES];
    struct kkw_broadcast broadcast[SHARES];
    struct mpc_scratch scratch[SHARES];
    struct operands masks[SHARES]; /* of one round, from the sum */
    lane_word cross_terms[SHARES][LAYER_WORDS];
    lane_word input_masks[SHARES][GATE_WORDS]; /* of all rounds, from one tape or from the sum */
    struct gate_strings gate_masks[SHARES];    /* the same, as operands */
    struct gate_strings gate_values[SHARES];   /* the record's `masked` */
};

/* From `sum`, sets the record's `aux`, and its `masked_key` to the key's mask. */
#define masked_preprocess ENGINE_NAMESPACE(masked_preprocess)
void masked_preprocess(struct masked_mpc *mpc);

/* Adds the key, which is in bytes, and sets `gate_values`. The offsets' `output` includes
 * the ciphertext. Returns zero if the run ends there. */
#define masked_online ENGINE_NAMESPACE(masked_online)
MUST_CHECK uint64_t masked_online(struct masked_mpc *mpc, struct encoding key,
                                  const lowmc_offsets offsets[SHARES]);

/* Sets `broadcast` to that of the party with this tape. */
#define masked_broadcast ENGINE_NAMESPACE(masked_broadcast)
void masked_broadcast(struct masked_mpc *mpc, const struct kkw_tape tape[SHARES], bool is_last);

#endif
