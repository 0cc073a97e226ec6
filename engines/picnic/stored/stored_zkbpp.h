/* Picnic1 with all that a response may need in memory. */
#ifndef PICNIC_STORED_ZKBPP_H
#define PICNIC_STORED_ZKBPP_H

#include "implied_party.h"

#define BATCH_GROUPS MIN_OF(SLICE_GROUPS, CEIL_DIV(PICNIC_REPETITIONS, XOF_LANES))

/* As the challenge's hash takes them. The last party's Unruh value is the longer one. */
struct zkbpp_commitments {
    uint8_t digests[PICNIC_REPETITIONS][PARTY_COUNT][DIGEST_BYTES];
#if PICNIC_UNRUH
    uint8_t unruh[PICNIC_REPETITIONS][PARTY_COUNT * UNRUH_BYTES + BLOCK_BYTES];
#endif
};

#define OUTPUTS_BYTES ((size_t)PARTY_COUNT * BLOCK_BYTES)

struct zkbpp_batch {
    struct zkbpp_view views[BATCH_GROUPS][PARTY_COUNT];
    struct lowmc_run runs[PARTY_COUNT];
    /* Idle lanes repeat the first, so that every lane holds valid data. */
    lane_word repetition[BATCH_GROUPS];
    union zkbpp_hasher hasher;
    lane_word hashes[BATCH_GROUPS][HASH_MAX_WORDS]; /* of one view in each group */
    struct xof xof;
    unsigned groups;
};

struct prover_state {
    uint8_t seeds[PICNIC_REPETITIONS][PARTY_COUNT][SEED_BYTES];
    uint8_t salt[SALT_BYTES];
    uint8_t transcripts[PICNIC_REPETITIONS][LAST_PARTY * TRANSCRIPT_BYTES];
    uint8_t gate_results[TRANSCRIPT_BYTES]; /* in place of the last party's transcripts */
    uint8_t last_key_shares[PICNIC_REPETITIONS][BLOCK_BYTES];
    struct zkbpp_commitments commitments;
};

struct prover_scratch {
    struct zkbpp_batch batch;
    struct implied_party implied;
    uint8_t outputs[XOF_LANES * OUTPUTS_BYTES]; /* the challenge's hash takes them group by group */
};

struct verifier_scratch {
    struct zkbpp_batch batch;
    const uint8_t *repetitions[PICNIC_REPETITIONS]; /* where each starts in the response */
    uint8_t outputs[PICNIC_REPETITIONS * OUTPUTS_BYTES];
    struct zkbpp_commitments commitments;
};

#endif
