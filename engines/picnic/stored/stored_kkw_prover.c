/* The prover of Picnic2 and Picnic3 (specification, section 7.1). It keeps one record for each
 * instance, and derives the hidden party's tape and commitment again for those that are opened. */
#include "common.h"

#if PICNIC_SCHEME != 1

#include "kkw_fields.h"
#include "proof.h"

/* Returns zero if every simulation ends at the ciphertext. */
static uint64_t run_batch(struct prover_state *state, struct prover_scratch *scratch,
                          const uint8_t key[BLOCK_BYTES], const struct statement *statement) {
    struct kkw_batch *batch = &scratch->batch;
    struct kkw_record *records = &state->records[LANE(batch->group[0].instance, 0) / XOF_LANES];
    stored_load_roots(batch, state->seeds);
    stored_expand_parties(batch, NULL, true);
    PROFILE_PHASE("preprocessing");
    mpc_preprocess(&batch->mpc, records, batch->sums, batch->groups);
    stored_commit_parties(batch, records, scratch->commitments);

    PROFILE_PHASE("online");
    for (unsigned index = 0; index < batch->groups; index++) {
        bits_add_block(records[index].masked_key, key);
        bits_clear(batch->broadcasts[0][index].word, STRING_WORDS(BROADCAST_BITS));
        mpc_add_aux(&batch->broadcasts[0][index], &records[index], lanes_broadcast(UINT64_MAX));
    }
    const uint64_t difference = mpc_online(&batch->mpc, records, batch->sums, batch->broadcasts[0],
                                           statement, batch->groups);
    stored_commit_views(batch, records, NULL, state->merkle);
    return difference;
}

int prover_commit(uint8_t digest[DIGEST_BYTES], struct prover_state *state,
                  struct prover_scratch *scratch, const uint8_t key[BLOCK_BYTES],
                  const struct statement *statement) {
    struct kkw_batch *batch = &scratch->batch;
    PROFILE_PHASE("seed-trees");
    coins_start(&batch->xof, key, statement);
    xof_squeeze(&batch->xof, state->salt, SALT_BYTES);
    xof_squeeze(&batch->xof, state->seeds, SEED_BYTES);
    kkw_hasher_init(&batch->hasher, state->salt);
    stored_expand_seeds(batch, state->seeds, NULL);

    uint64_t difference = 0;
    for (uint32_t next = 0; stored_next_closed(batch, &next, NULL);) {
        difference |= run_batch(state, scratch, key, statement);
    }
    stored_build_merkle(batch, state->merkle, NULL);
    stored_digest(digest, batch, scratch->commitments, state->merkle, statement);
    return simulation_status(difference);
}

/* Brings the records of a group's instances together from the groups that they were made in. */
static void gather_record(struct kkw_record *record, const struct kkw_group *group,
                          const struct prover_state *state) {
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        const size_t instance = (size_t)LANE(group->instance, lane);
        const uint8_t *from = (const uint8_t *)&state->records[instance / XOF_LANES];
        for (size_t offset = 0; offset < sizeof *record; offset += sizeof(lane_word)) {
            memcpy((uint8_t *)record + offset + (size_t)8 * lane,
                   from + offset + 8 * (instance % XOF_LANES), 8);
        }
    }
}

static void read_party_seeds(lane_word seed[SEED_WORDS], const struct kkw_group *group,
                             lane_word nodes) {
    for (size_t word = 0; word < SEED_WORDS; word++) {
        for (unsigned lane = 0; lane < XOF_LANES; lane++) {
            LANE(seed[word], lane) = LANE(group->party_seeds[LANE(nodes, lane)][word], lane);
        }
    }
}

/* Expands a different node of `party_seeds` in each lane. */
static void expand_nodes(struct kkw_batch *batch, struct kkw_group *group, lane_word nodes) {
    lane_word *children = batch->digests[0];
    lane_word *seed = children + DIGEST_WORDS;
    read_party_seeds(seed, group, nodes);
    kkw_child_seeds(&batch->hasher, children, seed, &nodes);
    kkw_flush(&batch->hasher);
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        for (size_t word = 0; word < (size_t)2 * SEED_WORDS; word++) {
            const size_t child = 2 * (size_t)LANE(nodes, lane) + 1 + word / SEED_WORDS;
            LANE(group->party_seeds[child][word % SEED_WORDS], lane) = LANE(children[word], lane);
        }
    }
}

/* The path to the hidden party gives every seed of the opening, but for a lone last leaf. */
static void expand_hidden_path(struct kkw_batch *batch, struct kkw_group *group) {
    const lane_word leaves = group->hidden_party + (1 << PARTY_DEPTH);
    batch->hasher.active = group->active;
    for (unsigned height = PARTY_DEPTH; height > 0; height--) {
        expand_nodes(batch, group, (leaves >> height) - 1);
    }
#if PICNIC_PARTIES % 4 == 3
    /* Only then is the lone leaf's parent the sibling of another node. */
    const uint32_t parent = tree_last(PARTY_TREE, 1);
    const lane_word near = lanes_equal(leaves >> 1, parent);
    batch->hasher.active =
        lanes_hiding(group, LAST_PARTY - 1) + lanes_hiding(group, LAST_PARTY - 2);
    if (batch->hasher.active > 0) {
        expand_nodes(batch, group, (leaves >> 1) - 1 + (near & 1));
    }
#endif
}

static void write_party_seeds(uint8_t *response, const struct kkw_group *group) {
    for (unsigned lane = 0; lane < group->active; lane++) {
        uint8_t *out = response + group->offset[lane];
        for (unsigned index = 0; index < group->layout[lane].node_count; index++) {
            const lane_word *seed = group->party_seeds[group->layout[lane].nodes[index]];
            for (size_t word = 0; word < SEED_WORDS; word++, out += 8) {
                store64(out, LANE(seed[word], lane));
            }
        }
    }
}

/* The hidden parties' tapes and commitments. */
static void derive_hidden(struct kkw_batch *batch, unsigned index) {
    struct kkw_group *group = &batch->group[index];
    struct kkw_hasher *hasher = &batch->hasher;
    const unsigned last = lanes_hiding(group, LAST_PARTY);
    lane_word *seed = batch->digests[0];
    read_party_seeds(seed, group, group->hidden_party + tree_first(PARTY_TREE, 0));
    PROFILE_PHASE("tapes");
    hasher->active = group->active;
    kkw_expand_tape(hasher, &batch->sums[index], seed, &group->hidden_party);
    kkw_flush(hasher);
    PROFILE_PHASE("commitments");
    hasher->active = group->active - last;
    kkw_commit(hasher, group->hidden_commitment, seed, &group->hidden_party);
    kkw_flush(hasher);
    if (last > 0) {
        const lane_word lanes = lanes_equal(group->hidden_party, LAST_PARTY);
        hasher->active = last;
        kkw_commit_last(hasher, group->commitment, seed, batch->records[index].aux);
        kkw_flush(hasher);
        mpc_drop_products(&batch->sums[index], &lanes);
        for (size_t word = 0; word < DIGEST_WORDS; word++) {
            group->hidden_commitment[word] ^=
                (group->hidden_commitment[word] ^ group->commitment[word]) & lanes;
        }
    }
}

static void write_fields(uint8_t *response, struct kkw_batch *batch, unsigned index) {
    const struct kkw_group *group = &batch->group[index];
    struct kkw_record *record = &batch->records[index];
    struct kkw_broadcast *broadcast = &batch->broadcasts[0][index];
    uint8_t *starts[XOF_LANES];
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        starts[lane] = response + group->offset[lane];
    }
    mpc_add_aux(broadcast, record, lanes_equal(group->hidden_party, LAST_PARTY));
    kkw_write_fields(starts, group->layout, record, broadcast, group->hidden_commitment);
}

int prover_respond(uint8_t *response, struct prover_state *state, struct prover_scratch *scratch,
                   const struct challenge *challenge) {
    struct kkw_batch *batch = &scratch->batch;
    memcpy(response, state->salt, SALT_BYTES);
    for (size_t index = 0; index < challenge->cover; index++) {
        memcpy(response + SEED_OPENING_OFFSET + index * SEED_BYTES,
               state->seeds + (size_t)challenge->seed_nodes[index] * SEED_BYTES, SEED_BYTES);
        memcpy(response + merkle_opening_offset(challenge) + index * DIGEST_BYTES,
               state->merkle + (size_t)challenge->merkle_nodes[index] * DIGEST_BYTES, DIGEST_BYTES);
    }
    kkw_hasher_init(&batch->hasher, state->salt);
    struct opened_cursor cursor = {0, instances_offset(challenge)};
    while (stored_next_opened(batch, &cursor, challenge)) {
        stored_load_roots(batch, state->seeds);
        for (unsigned index = 0; index < batch->groups; index++) {
            struct kkw_group *group = &batch->group[index];
            PROFILE_PHASE("other");
            gather_record(&batch->records[index], group, state);
            PROFILE_PHASE("seed-trees");
            batch->hasher.instance = group->instance;
            expand_hidden_path(batch, group);
            write_party_seeds(response, group);
            derive_hidden(batch, index);
        }
        PROFILE_PHASE("online");
        mpc_broadcast(&batch->mpc, batch->broadcasts[0], batch->records, batch->sums,
                      batch->groups);
        PROFILE_PHASE("other");
        for (unsigned index = 0; index < batch->groups; index++) {
            write_fields(response, batch, index);
        }
    }
    return ENGINE_OK;
}

#endif
