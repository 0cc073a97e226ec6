/* Picnic2 and Picnic3, one instance at a time. The prover keeps the Merkle leaves that fit, runs
 * the other instances again for the Merkle opening, and runs the opened ones again for their
 * fields. */
#ifndef PICNIC_STREAMED_KKW_H
#define PICNIC_STREAMED_KKW_H

#include "challenge.h"
#include "streamed_trees.h"

/* Otherwise each tape is expanded twice: for the sum, and for the party's broadcast. */
#define KEEPS_TAPES (PICNIC_PARTIES * 8 * STRING_WORDS(TAPE_BITS) <= STREAMED_TAPE_BYTES)

struct kkw_instance {
    struct kkw_tape tapes[KEEPS_TAPES ? PICNIC_PARTIES : 1];
    struct kkw_tape sum;
    struct kkw_record record;
    struct kkw_broadcast broadcast;
    struct mpc_scratch mpc;
    struct kkw_hasher hasher;
    struct xof_lanes digest; /* of the commitments, later of the views */
    lane_word commitment[DIGEST_WORDS];
    struct seed_walk instances;
    struct seed_walk parties;
    struct seed_pair instance_path[INSTANCE_DEPTH];
    struct seed_pair party_path[PARTY_DEPTH];
    struct merkle_stack merkle;
    struct xof challenge;
    uint32_t hidden_party; /* PICNIC_PARTIES where every seed is known */
};

struct prover_state {
    struct statement statement;
    uint8_t salt[SALT_BYTES];
    uint8_t root_seed[SEED_BYTES];
    uint8_t key[BLOCK_BYTES];
    uint8_t leaves[ROOM_FOR(KEPT_ITEMS)][DIGEST_BYTES];
};

struct prover_scratch {
    struct kkw_instance instance;
};

struct verifier_scratch {
    struct kkw_instance instance;
    struct kkw_broadcast hidden_broadcast;
};

#endif
