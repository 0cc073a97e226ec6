/* Picnic1 in passes. The challenge's hash takes all outputs, then all commitments, then all Unruh
 * values, so a repetition that is not kept is simulated once for each, and once for the response.
 */
#ifndef PICNIC_STREAMED_ZKBPP_H
#define PICNIC_STREAMED_ZKBPP_H

#include "statement.h"
#include "zkbpp_steps.h"

#define SHOWN_PARTIES 2
#define VERIFIER_KEPT_ITEMS KEPT_COUNT(PICNIC_REPETITIONS, SHOWN_PARTIES *DIGEST_BYTES)

struct zkbpp_repetition {
    struct zkbpp_view views[1][PARTY_COUNT];
    struct lowmc_run runs[PARTY_COUNT];
    struct xof_lanes hasher;
    /* A digest, an Unruh value or an output. */
#if PICNIC_UNRUH
    lane_word field[MAX_OF(DIGEST_WORDS, UNRUH_MAX_WORDS)];
#else
    lane_word field[MAX_OF(DIGEST_WORDS, BLOCK_WORDS)];
#endif
    struct xof digest;
};

struct kept_repetition {
    uint8_t commitments[PARTY_COUNT][DIGEST_BYTES];
    uint8_t transcripts[PARTY_COUNT][TRANSCRIPT_BYTES];
    uint8_t last_key_share[BLOCK_BYTES];
};

struct prover_state {
    struct xof coins; /* before the first seed */
    struct statement statement;
    uint8_t salt[SALT_BYTES];
    uint8_t key[BLOCK_BYTES];
    struct kept_repetition kept[ROOM_FOR(KEPT_ITEMS)];
};

struct prover_scratch {
    struct zkbpp_repetition repetition;
    struct xof coins;
};

struct verifier_scratch {
    struct zkbpp_repetition repetition;
    uint8_t kept[ROOM_FOR(VERIFIER_KEPT_ITEMS)][SHOWN_PARTIES][DIGEST_BYTES];
};

#endif
