/* Picnic1 in passes. The challenge's hash takes all outputs, then all commitments, then all Unruh
 * values, so a repetition that is not kept is simulated once for each, and once for the response.
 */
#ifndef PICNIC_STREAMED_ZKBPP_H
#define PICNIC_STREAMED_ZKBPP_H

#include "statement.h"
#include "zkbpp_sliced.h"

#ifndef STREAMED_BATCH_BYTES
#define STREAMED_BATCH_BYTES 0
#endif

#define VERIFIER_KEPT_ITEMS KEPT_COUNT(PICNIC_REPETITIONS, SHOWN_PARTIES *DIGEST_BYTES)

/* A batch is as many repetitions as fill a bit slice, or one if those would take too much room. */
#define IS_SLICED                                                                                  \
    (SLICED_STATES * (SEED_BYTES + 5 * BLOCK_BYTES + 2 * TRANSCRIPT_BYTES) <= STREAMED_BATCH_BYTES)
#define BATCH_LENGTH(parties)                                                                      \
    (IS_SLICED ? MIN_OF(SLICED_STATES / (parties), PICNIC_REPETITIONS) : 1)

struct zkbpp_work {
#if IS_SLICED
    struct zkbpp_slices slices;
#else
    struct lowmc_run runs[PARTY_COUNT];
#endif
    union zkbpp_hasher hasher;
    lane_word field[MAX_OF(HASH_MAX_WORDS, BLOCK_WORDS)]; /* a hash or an output */
    struct xof digest;
};

struct kept_repetition {
    uint8_t commitments[PARTY_COUNT][DIGEST_BYTES];
    uint8_t transcripts[LAST_PARTY][TRANSCRIPT_BYTES];
    uint8_t last_key_share[BLOCK_BYTES];
};

struct prover_state {
    struct xof coins; /* before the first seed */
    struct statement statement;
    uint8_t salt[SALT_BYTES];
    uint8_t key[BLOCK_BYTES];
    /* The cipher's own, to which the transcripts of any repetition add up. */
    uint8_t gate_results[TRANSCRIPT_BYTES];
    struct kept_repetition kept[ROOM_FOR(KEPT_ITEMS)];
};

struct prover_scratch {
    struct zkbpp_view views[BATCH_LENGTH(PARTY_COUNT)][PARTY_COUNT];
    struct zkbpp_work work;
    struct xof coins;
};

struct verifier_scratch {
    struct zkbpp_view views[BATCH_LENGTH(SHOWN_PARTIES)][PARTY_COUNT];
    struct zkbpp_work work;
    uint8_t kept[ROOM_FOR(VERIFIER_KEPT_ITEMS)][SHOWN_PARTIES][DIGEST_BYTES];
};

#endif
