/* The prover's instance on shares, which streamed_kkw.h puts in place of its own. */
#ifndef PICNIC_MASKED_INSTANCE_H
#define PICNIC_MASKED_INSTANCE_H

#include "masked_hashes.h"
#include "masked_mpc.h"
#include "streamed_trees.h"

#define KEEPS_MASKED_TAPES                                                                         \
    (SHARES * PICNIC_PARTIES * 8 * STRING_WORDS(TAPE_BITS) <= STREAMED_TAPE_BYTES)

/* The two children of the node that was last expanded in this place. */
struct held_pair {
    lane_word seeds[2 * HELD_SEED_WORDS];
    uint32_t parent;
};

/* A seed tree whose root is known. Unlike a seed_walk, it never copies a seed. */
struct held_tree {
    lane_word *root;
    struct held_pair *pairs;
    bool whole;
    uint32_t tag;
};

struct masked_instance {
    struct kkw_tape tapes[KEEPS_MASKED_TAPES ? PICNIC_PARTIES : 1][SHARES];
    struct masked_mpc mpc;
    struct kkw_hasher hasher;
    struct masked_hasher masked;
    struct xof commitments;
    lane_word commitment[DIGEST_WORDS];
    struct held_tree instances;
    struct held_tree parties;
    struct held_pair party_path[PARTY_DEPTH];
    struct merkle_stack merkle;
    struct xof challenge;
};

struct prover_secrets {
    lowmc_offsets offsets[SHARES]; /* with the ciphertext added to the output's */
    uint64_t key[SHARES][BLOCK_WORDS];
    lane_word root_seed[HELD_SEED_WORDS];
    struct held_pair pairs[KEPT_PAIRS];
    lane_word sums[SHARES][KEPT_SUM_WORDS];
};

#endif
