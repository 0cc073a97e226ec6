/* The verifier of Picnic2 and Picnic3 (specification, section 7.2). */
#include "common.h"

#if PICNIC_SCHEME != 1

#include "kkw_fields.h"
#include "proof.h"

/* A closed instance shows its preprocessing, and needs only the sum of its tapes. */
static void check_closed(struct verifier_scratch *scratch) {
    struct kkw_batch *batch = &scratch->batch;
    stored_load_roots(batch, scratch->seeds);
    stored_expand_parties(batch, NULL, false);
    PROFILE_PHASE("preprocessing");
    mpc_preprocess(&batch->mpc, batch->records, batch->sums, batch->groups);
    stored_commit_parties(batch, batch->records, scratch->commitments);
}

static void read_fields(struct verifier_scratch *scratch, unsigned index, const uint8_t *response) {
    struct kkw_batch *batch = &scratch->batch;
    struct kkw_group *group = &batch->group[index];
    const uint8_t *starts[XOF_LANES];
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        starts[lane] = response + group->offset[lane];
    }
    kkw_read_fields(&batch->records[index], &scratch->hidden_broadcasts[index],
                    group->hidden_commitment, starts, group->layout);
}

/* An opened instance shows its online phase. Returns false unless each ends at the ciphertext. */
static bool check_opened(struct verifier_scratch *scratch, const struct statement *statement,
                         const uint8_t *response) {
    struct kkw_batch *batch = &scratch->batch;
    PROFILE_PHASE("other");
    for (unsigned index = 0; index < batch->groups; index++) {
        read_fields(scratch, index, response);
        batch->broadcasts[0][index] = scratch->hidden_broadcasts[index];
        mpc_add_aux(&batch->broadcasts[0][index], &batch->records[index],
                    lanes_broadcast(UINT64_MAX));
    }
    stored_expand_parties(batch, response, true);
    stored_commit_parties(batch, batch->records, scratch->commitments);
    PROFILE_PHASE("online");
    if (mpc_online(&batch->mpc, batch->records, batch->sums, batch->broadcasts[0], statement,
                   batch->groups) != 0) {
        return false;
    }
    stored_commit_views(batch, batch->records, scratch->hidden_broadcasts, scratch->merkle);
    return true;
}

int verifier_recompute(uint8_t digest[DIGEST_BYTES], struct verifier_scratch *scratch,
                       const struct statement *statement, const struct challenge *challenge,
                       const uint8_t *response) {
    struct kkw_batch *batch = &scratch->batch;
    kkw_hasher_init(&batch->hasher, response);
    for (size_t index = 0; index < challenge->cover; index++) {
        memcpy(scratch->seeds + (size_t)challenge->seed_nodes[index] * SEED_BYTES,
               response + SEED_OPENING_OFFSET + index * SEED_BYTES, SEED_BYTES);
        memcpy(scratch->merkle + (size_t)challenge->merkle_nodes[index] * DIGEST_BYTES,
               response + merkle_opening_offset(challenge) + index * DIGEST_BYTES, DIGEST_BYTES);
    }
    struct opened_cursor cursor = {0, instances_offset(challenge)};
    while (stored_next_opened(batch, &cursor, challenge)) {
        if (!check_opened(scratch, statement, response)) {
            return ENGINE_REJECTED;
        }
    }
    stored_expand_seeds(batch, scratch->seeds, challenge);
    for (uint32_t next = 0; stored_next_closed(batch, &next, challenge);) {
        check_closed(scratch);
    }
    stored_build_merkle(batch, scratch->merkle, challenge);
    stored_digest(digest, batch, scratch->commitments, scratch->merkle, statement);
    return ENGINE_OK;
}

#endif
