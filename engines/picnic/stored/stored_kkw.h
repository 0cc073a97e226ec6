/* Picnic2 and Picnic3 with a batch's tapes and both trees over the instances in memory. */
#ifndef PICNIC_STORED_KKW_H
#define PICNIC_STORED_KKW_H

#include "challenge.h"
#include "kkw_hashes.h"

#define INSTANCE_GROUPS CEIL_DIV(PICNIC_INSTANCES, XOF_LANES)
#define BATCH_GROUPS MIN_OF(SLICE_GROUPS, INSTANCE_GROUPS)

/* Tables of rows, end to end. */
typedef uint8_t seed_tree[INSTANCE_TREE_NODES * SEED_BYTES];
typedef uint8_t merkle_tree[INSTANCE_TREE_NODES * DIGEST_BYTES];
typedef uint8_t instance_digests[PICNIC_INSTANCES * DIGEST_BYTES];

/* Up to XOF_LANES instances. Idle lanes repeat the first, so that every lane holds valid data. */
struct kkw_group {
    lane_word instance;
    lane_word hidden_party; /* PICNIC_PARTIES where the instance is not opened */
    lane_word party_seeds[PARTY_TREE_NODES][SEED_WORDS];
    lane_word commitment[DIGEST_WORDS];
    lane_word hidden_commitment[DIGEST_WORDS];
    unsigned active;
    /* Opened instances only: where each starts in the response, and how it is laid out. */
    size_t offset[XOF_LANES];
    struct instance_layout layout[XOF_LANES];
};

struct kkw_batch {
    struct kkw_tape tapes[PICNIC_PARTIES][BATCH_GROUPS];
    struct kkw_tape sums[BATCH_GROUPS];
    struct kkw_broadcast broadcasts[MPC_PARTIES_AT_ONCE][BATCH_GROUPS];
    struct kkw_record records[BATCH_GROUPS];
    struct kkw_group group[BATCH_GROUPS];
    /* For each XOF_GROUPS groups: of the commitments, later of the views. */
    struct xof_groups sponges[CEIL_DIV(BATCH_GROUPS, XOF_GROUPS)];
    struct mpc_scratch mpc;
    struct kkw_hasher hasher;
    lane_word digests[XOF_QUEUE_LENGTH][2 * DIGEST_WORDS];
    struct xof xof;
    unsigned groups;
};

struct prover_state {
    struct kkw_record records[INSTANCE_GROUPS];
    uint8_t salt[SALT_BYTES];
    seed_tree seeds;
    merkle_tree merkle;
};

struct prover_scratch {
    struct kkw_batch batch;
    instance_digests commitments;
};

struct verifier_scratch {
    struct kkw_batch batch;
    struct kkw_broadcast hidden_broadcasts[BATCH_GROUPS];
    instance_digests commitments;
    seed_tree seeds;
    merkle_tree merkle;
};

/* The trees over the instances. Without a challenge they cover every node; with one, those that a
 * verifier can reach from the openings. */

#define stored_expand_seeds ENGINE_NAMESPACE(stored_expand_seeds)
void stored_expand_seeds(struct kkw_batch *batch, seed_tree seeds,
                         const struct challenge *challenge);

#define stored_build_merkle ENGINE_NAMESPACE(stored_build_merkle)
void stored_build_merkle(struct kkw_batch *batch, merkle_tree merkle,
                         const struct challenge *challenge);

/* Fills the batch with instances from `*next` on, leaving out those that `challenge` opens, if
 * there is one. Returns false when none is left. */
#define stored_next_closed ENGINE_NAMESPACE(stored_next_closed)
bool stored_next_closed(struct kkw_batch *batch, uint32_t *next, const struct challenge *challenge);

/* Progress through the opened instances. */
struct opened_cursor {
    size_t index;
    size_t offset;
};

#define stored_next_opened ENGINE_NAMESPACE(stored_next_opened)
bool stored_next_opened(struct kkw_batch *batch, struct opened_cursor *cursor,
                        const struct challenge *challenge);

/* Sets the root of each group's `party_seeds` to the seeds of its instances. */
#define stored_load_roots ENGINE_NAMESPACE(stored_load_roots)
void stored_load_roots(struct kkw_batch *batch, const seed_tree seeds);

/* From the roots of `party_seeds`, or from the opening in `response` if there is one: each group's
 * tapes and their sum. Each party's tape is kept only with
 * `keep_tapes`. */
#define stored_expand_parties ENGINE_NAMESPACE(stored_expand_parties)
void stored_expand_parties(struct kkw_batch *batch, const uint8_t *response, bool keep_tapes);

/* Writes each instance's digest of its parties' commitments. */
#define stored_commit_parties ENGINE_NAMESPACE(stored_commit_parties)
void stored_commit_parties(struct kkw_batch *batch, const struct kkw_record *records,
                           instance_digests commitments);

/* Writes each instance's digest of views into its Merkle leaf. `hidden` may be NULL. */
#define stored_commit_views ENGINE_NAMESPACE(stored_commit_views)
void stored_commit_views(struct kkw_batch *batch, const struct kkw_record *records,
                         const struct kkw_broadcast *hidden, merkle_tree merkle);

#define stored_digest ENGINE_NAMESPACE(stored_digest)
void stored_digest(uint8_t digest[DIGEST_BYTES], struct kkw_batch *batch,
                   const instance_digests commitments, const merkle_tree merkle,
                   const struct statement *statement);

/* Between lane order and the rows of a table that `rows` names. */
static inline void load_rows(lane_word *out, const uint8_t *table, size_t row_bytes, lane_word rows,
                             size_t length) {
    const uint8_t *strings[XOF_LANES];
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        strings[lane] = table + LANE(rows, lane) * row_bytes;
    }
    lanes_from_bytes(out, strings, length);
}

static inline void store_rows(uint8_t *table, size_t row_bytes, lane_word rows, const lane_word *in,
                              size_t length) {
    uint8_t *strings[XOF_LANES];
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        strings[lane] = table + LANE(rows, lane) * row_bytes;
    }
    lanes_to_bytes(strings, in, length);
}

/* How many of the group's instances hide this party. */
static inline unsigned lanes_hiding(const struct kkw_group *group, uint32_t party) {
    unsigned count = 0;
    for (unsigned lane = 0; lane < group->active; lane++) {
        count += LANE(group->hidden_party, lane) == party;
    }
    return count;
}

#endif
