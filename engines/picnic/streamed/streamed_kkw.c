/* The prover and the verifier of Picnic2 and Picnic3 (specification, sections 7.1 and 7.2). */
#include "common.h"

#if PICNIC_SCHEME != 1

#include "hashing.h"
#include "kkw_fields.h"
#include "proof.h"

static void start_instances(struct kkw_instance *work, const uint8_t *salt) {
    work->hasher.salt = salt;
    work->hasher.active = 1;
    seed_walk_start(&work->instances, work->instance_path, INSTANCE_DEPTH, 0);
}

static void start_parties(struct kkw_instance *work, uint32_t instance, uint32_t hidden_party) {
    work->hidden_party = hidden_party;
    seed_walk_start(&work->parties, work->party_path, PARTY_DEPTH, instance);
}

/* Moves to an instance whose every seed is known. */
static void enter_whole(struct kkw_instance *work, uint32_t instance) {
    PROFILE_PHASE("seed-trees");
    const lane_word *seed =
        seed_walk_to(&work->instances, &work->hasher, tree_leaf(INSTANCE_TREE, instance));
    start_parties(work, instance, PICNIC_PARTIES);
    seed_walk_give_root(&work->parties, (const uint8_t *)seed);
}

/* Also leaves the hasher set to this instance. */
static const lane_word *party_seed(struct kkw_instance *work, uint32_t party) {
    PROFILE_PHASE("seed-trees");
    return seed_walk_to(&work->parties, &work->hasher, tree_leaf(PARTY_TREE, party));
}

static struct kkw_tape *expand_tape(struct kkw_instance *work, const lane_word *seed,
                                    lane_word party) {
    struct kkw_tape *tape = &work->tapes[KEEPS_TAPES ? party : 0];
    PROFILE_PHASE("tapes");
    kkw_expand_tape(&work->hasher, tape, seed, &party);
    return tape;
}

/* Sets `commitment`. The last party's needs aux. */
static void commit_party(struct kkw_instance *work, const lane_word *seed, lane_word party) {
    PROFILE_PHASE("commitments");
    if (party == LAST_PARTY) {
        kkw_commit_last(&work->hasher, work->commitment, seed, work->record.aux);
    } else {
        kkw_commit(&work->hasher, work->commitment, seed, &party);
    }
}

/* Sums the known tapes and, if all are known, runs the preprocessing. If `committing`, the digest
 * of the commitments goes into the challenge's hash. */
static void expand_parties(struct kkw_instance *work, bool committing,
                           const uint8_t *hidden_commitment) {
    bits_clear(work->sum.word, STRING_WORDS(TAPE_BITS));
    xof_lanes_init(&work->digest, 1);
    for (uint32_t party = 0; party < PICNIC_PARTIES; party++) {
        if (party == work->hidden_party) {
            xof_lanes_absorb_shared(&work->digest, hidden_commitment, DIGEST_BYTES);
            continue;
        }
        const lane_word *seed = party_seed(work, party);
        const struct kkw_tape *tape = expand_tape(work, seed, party);
        for (size_t word = 0; word < PICNIC_WORDS(TAPE_BITS); word++) {
            work->sum.word[word] ^= tape->word[word];
        }
        if (party == LAST_PARTY && work->hidden_party == PICNIC_PARTIES) {
            PROFILE_PHASE("preprocessing");
            mpc_preprocess(&work->mpc, &work->record, &work->sum, 1);
        }
        if (committing) {
            commit_party(work, seed, party);
            xof_lanes_absorb(&work->digest, work->commitment, DIGEST_BYTES);
        }
    }
    if (committing) {
        hash_output(&work->digest, work->commitment, DIGEST_WORDS);
        PROFILE_PHASE("challenge");
        xof_absorb(&work->challenge, (const uint8_t *)work->commitment, DIGEST_BYTES);
    }
}

/* `broadcast` comes in as the hidden party's, or zero. Returns zero if the run ends at the
 * ciphertext. */
static uint64_t run_online(struct kkw_instance *work, const struct statement *statement) {
    PROFILE_PHASE("online");
    mpc_add_aux(&work->broadcast, &work->record, UINT64_MAX);
    return mpc_online(&work->mpc, &work->record, &work->sum, &work->broadcast, statement, 1);
}

/* Sets `broadcast`. */
static void broadcast_party(struct kkw_instance *work, uint32_t party) {
    const struct kkw_tape *tape =
        KEEPS_TAPES ? &work->tapes[party] : expand_tape(work, party_seed(work, party), party);
    PROFILE_PHASE("online");
    mpc_broadcast(&work->mpc, &work->broadcast, &work->record, tape, 1);
    if (party == LAST_PARTY) {
        mpc_add_aux(&work->broadcast, &work->record, UINT64_MAX);
    }
}

/* Leaves the instance's Merkle leaf in `merkle.digest`. */
static void commit_views(struct kkw_instance *work, const struct kkw_broadcast *hidden) {
    kkw_views_start(&work->digest, work->record.masked_key, 1);
    for (uint32_t party = 0; party < PICNIC_PARTIES; party++) {
        if (party != work->hidden_party) {
            broadcast_party(work, party);
        }
        PROFILE_PHASE("commitments");
        kkw_views_add(&work->digest, party == work->hidden_party ? hidden : &work->broadcast);
    }
    hash_output(&work->digest, work->merkle.digest, DIGEST_WORDS);
}

static void finish_digest(uint8_t digest[DIGEST_BYTES], struct kkw_instance *work,
                          const struct statement *statement) {
    PROFILE_PHASE("challenge");
    xof_absorb(&work->challenge, (const uint8_t *)work->merkle.digest, DIGEST_BYTES);
    statement_digest(digest, &work->challenge, work->hasher.salt, statement);
}

static uint64_t prove_instance(struct kkw_instance *work, const struct prover_state *state,
                               uint32_t instance, bool committing) {
    enter_whole(work, instance);
    expand_parties(work, committing, NULL);
    bits_add_block(work->record.masked_key, state->key);
    bits_clear(work->broadcast.word, STRING_WORDS(BROADCAST_BITS));
    return run_online(work, &state->statement);
}

static bool is_kept(uint32_t instance) {
    const uint32_t kept_items = KEPT_ITEMS;
    return instance < kept_items;
}

int prover_commit(uint8_t digest[DIGEST_BYTES], struct prover_state *state,
                  struct prover_scratch *scratch, const uint8_t key[BLOCK_BYTES],
                  const struct statement *statement) {
    struct kkw_instance *work = &scratch->instance;
    PROFILE_PHASE("seed-trees");
    memcpy(state->key, key, BLOCK_BYTES);
    state->statement = *statement;
    coins_start(&work->challenge, key, statement);
    xof_squeeze(&work->challenge, state->salt, SALT_BYTES);
    xof_squeeze(&work->challenge, state->root_seed, SEED_BYTES);
    start_instances(work, state->salt);
    seed_walk_give_root(&work->instances, state->root_seed);

    uint64_t difference = 0;
    xof_init(&work->challenge);
    for (uint32_t instance = 0; instance < PICNIC_INSTANCES; instance++) {
        difference |= prove_instance(work, state, instance, true);
        commit_views(work, NULL);
        if (is_kept(instance)) {
            memcpy(state->leaves[instance], work->merkle.digest, DIGEST_BYTES);
        }
        merkle_push(&work->merkle, &work->hasher, tree_leaf(INSTANCE_TREE, instance), 0);
    }
    finish_digest(digest, work, statement);
    return simulation_status(difference);
}

static uint64_t write_merkle_node(uint8_t *out, struct kkw_instance *work,
                                  const struct prover_state *state, uint32_t node) {
    uint64_t difference = 0;
    const uint32_t end = end_of_instances_below(node);
    for (uint32_t instance = first_instance_below(node); instance < end; instance++) {
        if (is_kept(instance)) {
            memcpy(work->merkle.digest, state->leaves[instance], DIGEST_BYTES);
        } else {
            difference |= prove_instance(work, state, instance, false);
            commit_views(work, NULL);
        }
        PROFILE_PHASE("commitments");
        merkle_push(&work->merkle, &work->hasher, tree_leaf(INSTANCE_TREE, instance), node);
    }
    memcpy(out, work->merkle.digest, DIGEST_BYTES);
    return difference;
}

static void write_seeds(uint8_t *out, struct seed_walk *walk, struct kkw_hasher *hasher,
                        const uint32_t *nodes, size_t count) {
    PROFILE_PHASE("seed-trees");
    for (size_t index = 0; index < count; index++) {
        memcpy(out + index * SEED_BYTES, seed_walk_to(walk, hasher, nodes[index]), SEED_BYTES);
    }
}

/* The fields of the instance that has just been run. Returns their length. */
static size_t write_instance(uint8_t *out, struct kkw_instance *work, uint32_t hidden_party) {
    struct instance_layout layout;
    instance_layout_for(&layout, hidden_party);
    commit_party(work, party_seed(work, hidden_party), hidden_party);
    broadcast_party(work, hidden_party);
    write_seeds(out, &work->parties, &work->hasher, layout.nodes, layout.node_count);
    kkw_write_fields(&out, &layout, &work->record, &work->broadcast, work->commitment);
    return layout.end;
}

int prover_respond(uint8_t *response, struct prover_state *state, struct prover_scratch *scratch,
                   const struct challenge *challenge) {
    struct kkw_instance *work = &scratch->instance;
    uint64_t difference = 0;
    memcpy(response, state->salt, SALT_BYTES);
    start_instances(work, state->salt);
    seed_walk_give_root(&work->instances, state->root_seed);
    write_seeds(response + SEED_OPENING_OFFSET, &work->instances, &work->hasher,
                challenge->seed_nodes, challenge->cover);
    uint8_t *out = response + merkle_opening_offset(challenge);
    for (size_t index = 0; index < challenge->cover; index++, out += (size_t)DIGEST_BYTES) {
        difference |= write_merkle_node(out, work, state, challenge->merkle_nodes[index]);
    }
    for (size_t index = 0; index < PICNIC_OPENED; index++) {
        difference |= prove_instance(work, state, challenge->ascending[index].instance, false);
        out += write_instance(out, work, challenge->ascending[index].hidden_party);
    }
    return simulation_status(difference);
}

/* Returns the length of the instance's fields, or zero unless it ends at the ciphertext. */
static size_t check_opened(struct verifier_scratch *scratch, const struct statement *statement,
                           struct opened_instance opened, const uint8_t *start) {
    struct kkw_instance *work = &scratch->instance;
    struct instance_layout layout;
    instance_layout_for(&layout, opened.hidden_party);
    start_parties(work, opened.instance, opened.hidden_party);
    seed_walk_give(&work->parties, layout.nodes, start, layout.node_count);
    kkw_read_fields(&work->record, &scratch->hidden_broadcast, work->commitment, &start, &layout);
    expand_parties(work, true, start + layout.commitment);
    work->broadcast = scratch->hidden_broadcast;
    const bool ends_well = run_online(work, statement) == 0;
    commit_views(work, &scratch->hidden_broadcast);
    work->parties.nodes = NULL; /* `layout` ends here */
    return ends_well ? layout.end : 0;
}

int verifier_recompute(uint8_t digest[DIGEST_BYTES], struct verifier_scratch *scratch,
                       const struct statement *statement, const struct challenge *challenge,
                       const uint8_t *response) {
    struct kkw_instance *work = &scratch->instance;
    const uint8_t *merkle_opening = response + merkle_opening_offset(challenge);
    const uint8_t *fields = response + instances_offset(challenge);
    const struct opened_instance *opened = challenge->ascending;
    const uint32_t *covering = challenge->merkle_nodes;
    start_instances(work, response);
    seed_walk_give(&work->instances, challenge->seed_nodes, response + SEED_OPENING_OFFSET,
                   challenge->cover);
    xof_init(&work->challenge);
    /* Each step takes one opened instance, or all below one node of the Merkle opening. */
    for (uint32_t instance = 0; instance < PICNIC_INSTANCES;) {
        uint32_t node = tree_leaf(INSTANCE_TREE, instance);
        if (challenge_is_hot(challenge, node)) {
            const size_t length = check_opened(scratch, statement, *opened++, fields);
            if (length == 0) {
                return ENGINE_REJECTED;
            }
            fields += length;
            instance++;
        } else {
            node = *covering++;
            for (; instance < end_of_instances_below(node); instance++) {
                enter_whole(work, instance);
                expand_parties(work, true, NULL);
            }
            memcpy(work->merkle.digest, merkle_opening, DIGEST_BYTES);
            merkle_opening += (size_t)DIGEST_BYTES;
        }
        PROFILE_PHASE("commitments");
        merkle_push(&work->merkle, &work->hasher, node, 0);
    }
    finish_digest(digest, work, statement);
    return ENGINE_OK;
}

#endif
