/* Picnic2 and Picnic3, one instance at a time. The prover keeps the Merkle leaves that fit, and
 * runs the other instances again for the Merkle opening. It runs the opened ones again for their
 * fields, from the sum of their tapes if it has kept that. */
#ifndef PICNIC_STREAMED_KKW_H
#define PICNIC_STREAMED_KKW_H

#include "challenge.h"
#include "streamed_trees.h"

#if SLICES_PARTIES
#include "picnic2_sliced.h"
#endif

/* A tape that is neither sliced nor kept is expanded twice: for the sum, and for the broadcast. */
#define KEEPS_TAPES                                                                                \
    (!SLICES_PARTIES && PICNIC_PARTIES * 8 * STRING_WORDS(TAPE_BITS) <= STREAMED_TAPE_BYTES)

struct kkw_instance {
    struct kkw_tape tapes[KEEPS_TAPES ? PICNIC_PARTIES : 1];
#if SLICES_PARTIES
    struct sliced_parties sliced;
#endif
    struct kkw_tape sum;
    struct kkw_record record;
    struct kkw_broadcast broadcast;
    struct mpc_scratch mpc;
    struct kkw_hasher hasher;
    struct xof_groups digest; /* of the commitments, later of the views */
    lane_word commitment[DIGEST_WORDS];
    lane_word hidden_commitment[DIGEST_WORDS];
    struct seed_walk instances;
    struct seed_walk parties;
    struct seed_pair party_path[PARTY_DEPTH];
    struct merkle_stack merkle;
    struct xof challenge;
    uint32_t hidden_party; /* PICNIC_PARTIES where every seed is known */
};

/* Each gives the prover's instance with `hasher`, `merkle` and `challenge` as above. */
#ifdef PICNIC_MASKED
#include "masked_instance.h"
typedef struct masked_instance prover_instance;
#else
typedef struct kkw_instance prover_instance;

struct prover_secrets {
    struct statement statement;
    uint8_t root_seed[SEED_BYTES];
    uint8_t key[BLOCK_BYTES];
    struct seed_pair pairs[KEPT_PAIRS];
    lane_word sums[KEPT_SUM_WORDS];
};
#endif

struct prover_state {
    struct prover_secrets secrets;
    uint8_t salt[SALT_BYTES];
    uint8_t leaves[ROOM_FOR(KEPT_ITEMS)][DIGEST_BYTES];
};

struct prover_scratch {
    prover_instance instance;
};

struct verifier_scratch {
    struct kkw_instance instance;
    struct kkw_broadcast hidden_broadcast;
    struct seed_pair instance_path[INSTANCE_DEPTH];
};

static inline bool sum_is_kept(uint32_t instance) {
    const uint32_t kept_sums = KEPT_SUMS;
    return instance < kept_sums;
}

static inline lane_word *kept_sum(lane_word sums[KEPT_SUM_WORDS], uint32_t instance) {
    return sums + (size_t)instance * PICNIC_WORDS(TAPE_BITS);
}

/* What streamed_kkw_prover.c asks of streamed_kkw.c, or of masked_instance.c. Functions that run an
 * instance return zero if it ends at the ciphertext. */

/* Takes in the key, and derives the salt and the root seed. */
#define instances_begin ENGINE_NAMESPACE(instances_begin)
MUST_CHECK int instances_begin(prover_instance *work, struct prover_state *state,
                               const uint8_t key[BLOCK_BYTES], const struct statement *statement);

/* Comes before the functions below in either move. */
#define instances_rewind ENGINE_NAMESPACE(instances_rewind)
void instances_rewind(prover_instance *work, struct prover_state *state);

/* The seeds of nodes over the instances. */
#define instances_write_seeds ENGINE_NAMESPACE(instances_write_seeds)
void instances_write_seeds(uint8_t *out, prover_instance *work, const uint32_t *nodes,
                           size_t count);

/* Leaves the instance's Merkle leaf in `merkle.digest`. If `committing`, the digest of its parties'
 * commitments goes into the challenge's hash. */
#define instance_leaf ENGINE_NAMESPACE(instance_leaf)
MUST_CHECK uint64_t instance_leaf(prover_instance *work, struct prover_secrets *secrets,
                                  uint32_t instance, bool committing);

/* Writes the fields of an opened instance. */
#define instance_open ENGINE_NAMESPACE(instance_open)
MUST_CHECK uint64_t instance_open(uint8_t *out, prover_instance *work,
                                  struct prover_secrets *secrets, struct opened_instance opened,
                                  const struct instance_layout *layout);

/* Once every instance has gone into `challenge` and `merkle`. */
static inline void finish_digest(uint8_t digest[DIGEST_BYTES], struct xof *challenge,
                                 const struct merkle_stack *merkle, const uint8_t salt[SALT_BYTES],
                                 const struct statement *statement) {
    PROFILE_PHASE("challenge");
    xof_absorb(challenge, (const uint8_t *)merkle->digest, DIGEST_BYTES);
    statement_digest(digest, challenge, salt, statement);
}

#endif
