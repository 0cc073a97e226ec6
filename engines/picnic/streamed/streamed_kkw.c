/* An instance of Picnic2 or Picnic3 in the clear: for the prover, unless that is masked, and for
 * the verifier (specification, sections 7.1 and 7.2). */
#include "common.h"

#if PICNIC_SCHEME != 1

#include "kkw_fields.h"
#include "proof.h"

static void start_instances(struct kkw_instance *work, const uint8_t *salt, struct seed_pair *pairs,
                            bool whole) {
    kkw_hasher_init(&work->hasher, salt);
    work->hasher.active = 1;
    seed_walk_start(&work->instances, pairs, whole, 0);
}

static void start_parties(struct kkw_instance *work, uint32_t instance, uint32_t hidden_party) {
    work->hidden_party = hidden_party;
    seed_pairs_forget(work->party_path, PARTY_DEPTH);
    seed_walk_start(&work->parties, work->party_path, false, instance);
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
    if (party == LAST_PARTY) {
        mpc_drop_products(tape, &(lane_word){UINT64_MAX});
    }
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

static void preprocess(struct kkw_instance *work) {
    PROFILE_PHASE("preprocessing");
    mpc_preprocess(&work->mpc, &work->record, &work->sum, 1);
}

/* What the parties are expanded for, beside the sum of their tapes. */
enum purpose {
    FOR_SUM = 0,
    FOR_COMMITMENTS = 1, /* their digest goes into the challenge's hash */
    FOR_VIEWS = 2,       /* commit_views follows */
};

/* Sums the known tapes and, if all are known, runs the preprocessing. */
static void expand_parties(struct kkw_instance *work, unsigned purposes) {
    bits_clear(work->sum.word, STRING_WORDS(TAPE_BITS));
    xof_groups_init(&work->digest, 1, 1);
#if SLICES_PARTIES
    if (purposes & FOR_VIEWS) {
        sliced_parties_clear(&work->sliced);
    }
#endif
    for (uint32_t party = 0; party < PICNIC_PARTIES; party++) {
        if (party == work->hidden_party) {
            xof_groups_absorb(&work->digest, work->hidden_commitment, 0, DIGEST_BYTES);
            continue;
        }
        const lane_word *seed = party_seed(work, party);
        const struct kkw_tape *tape = expand_tape(work, seed, party);
        for (size_t word = 0; word < PICNIC_WORDS(TAPE_BITS); word++) {
            work->sum.word[word] ^= tape->word[word];
        }
#if SLICES_PARTIES
        if (purposes & FOR_VIEWS) {
            sliced_parties_add(&work->sliced, party, tape);
        }
#endif
        if (party == LAST_PARTY && work->hidden_party == PICNIC_PARTIES) {
            preprocess(work);
        }
        if (purposes & FOR_COMMITMENTS) {
            commit_party(work, seed, party);
            xof_groups_absorb(&work->digest, work->commitment, 0, DIGEST_BYTES);
        }
    }
    if (purposes & FOR_COMMITMENTS) {
        xof_groups_output(&work->digest, work->commitment, 0, DIGEST_WORDS);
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

static void complete_broadcast(struct kkw_instance *work, uint32_t party) {
    if (party == LAST_PARTY) {
        mpc_add_aux(&work->broadcast, &work->record, UINT64_MAX);
    }
}

/* Sets `broadcast`. */
static void broadcast_party(struct kkw_instance *work, uint32_t party) {
    const struct kkw_tape *tape =
        KEEPS_TAPES ? &work->tapes[party] : expand_tape(work, party_seed(work, party), party);
    PROFILE_PHASE("online");
    mpc_broadcast(&work->mpc, &work->broadcast, &work->record, tape, 1);
    complete_broadcast(work, party);
}

/* Leaves the instance's Merkle leaf in `merkle.digest`. */
static void commit_views(struct kkw_instance *work, const struct kkw_broadcast *hidden) {
#if SLICES_PARTIES
    sliced_parties_run(&work->sliced, &work->record);
#endif
    xof_groups_init(&work->digest, 1, 1);
    kkw_views_start(&work->digest, &work->record);
    for (uint32_t party = 0; party < PICNIC_PARTIES; party++) {
        if (party != work->hidden_party) {
#if SLICES_PARTIES
            sliced_parties_get(&work->broadcast, &work->sliced, party);
            complete_broadcast(work, party);
#else
            broadcast_party(work, party);
#endif
        }
        PROFILE_PHASE("commitments");
        kkw_views_add(&work->digest, party == work->hidden_party ? hidden : &work->broadcast);
    }
    xof_groups_output(&work->digest, work->merkle.digest, 0, DIGEST_WORDS);
}

#ifndef PICNIC_MASKED

int instances_begin(struct kkw_instance *work, struct prover_state *state,
                    const uint8_t key[BLOCK_BYTES], const struct statement *statement) {
    memcpy(state->secrets.key, key, BLOCK_BYTES);
    TRACE_REGION_BEGIN("public-key");
    state->secrets.statement = *statement;
    TRACE_REGION_END();
    coins_start(&work->challenge, key, statement);
    xof_squeeze(&work->challenge, state->salt, SALT_BYTES);
    xof_squeeze(&work->challenge, state->secrets.root_seed, SEED_BYTES);
    seed_pairs_forget(state->secrets.pairs, KEPT_PAIRS);
    return ENGINE_OK;
}

void instances_rewind(struct kkw_instance *work, struct prover_state *state) {
    start_instances(work, state->salt, state->secrets.pairs, KEEPS_SEED_TREE);
    seed_walk_give_root(&work->instances, state->secrets.root_seed);
}

/* Follows the preprocessing. */
static uint64_t run_on_key(struct kkw_instance *work, const struct prover_secrets *secrets) {
    TRACE_ONLINE();
    bits_add_block(work->record.masked_key, secrets->key);
    bits_clear(work->broadcast.word, STRING_WORDS(BROADCAST_BITS));
    return run_online(work, &secrets->statement);
}

uint64_t instance_leaf(struct kkw_instance *work, struct prover_secrets *secrets, uint32_t instance,
                       bool committing) {
    enter_whole(work, instance);
    expand_parties(work, FOR_VIEWS | (committing ? FOR_COMMITMENTS : 0));
    if (committing && sum_is_kept(instance)) {
        memcpy(kept_sum(secrets->sums, instance), work->sum.word, SUM_BYTES);
    }
    const uint64_t difference = run_on_key(work, secrets);
    commit_views(work, NULL);
    TRACE_STOP_AND_SORT((uint32_t)(work->record.masked_key[0] >> 63) ^ secrets->key[0] >> 7);
    return difference;
}

static void write_seeds(uint8_t *out, struct seed_walk *walk, struct kkw_hasher *hasher,
                        const uint32_t *nodes, size_t count) {
    PROFILE_PHASE("seed-trees");
    for (size_t index = 0; index < count; index++) {
        memcpy(out + index * SEED_BYTES, seed_walk_to(walk, hasher, nodes[index]), SEED_BYTES);
    }
}

void instances_write_seeds(uint8_t *out, struct kkw_instance *work, const uint32_t *nodes,
                           size_t count) {
    write_seeds(out, &work->instances, &work->hasher, nodes, count);
}

uint64_t instance_open(uint8_t *out, struct kkw_instance *work, struct prover_secrets *secrets,
                       struct opened_instance opened, const struct instance_layout *layout) {
    enter_whole(work, opened.instance);
    if (sum_is_kept(opened.instance)) {
        bits_clear(work->sum.word, STRING_WORDS(TAPE_BITS));
        memcpy(work->sum.word, kept_sum(secrets->sums, opened.instance), SUM_BYTES);
        preprocess(work);
        if (KEEPS_TAPES) {
            expand_tape(work, party_seed(work, opened.hidden_party), opened.hidden_party);
        }
    } else {
        expand_parties(work, FOR_SUM);
    }
    const uint64_t difference = run_on_key(work, secrets);
    commit_party(work, party_seed(work, opened.hidden_party), opened.hidden_party);
    broadcast_party(work, opened.hidden_party);
    write_seeds(out, &work->parties, &work->hasher, layout->nodes, layout->node_count);
    kkw_write_fields(&out, layout, &work->record, &work->broadcast, work->commitment);
    return difference;
}

#endif

/* Returns the length of the instance's fields, or zero unless it ends at the ciphertext. */
static size_t check_opened(struct verifier_scratch *scratch, const struct statement *statement,
                           struct opened_instance opened, const uint8_t *start) {
    struct kkw_instance *work = &scratch->instance;
    struct instance_layout layout;
    instance_layout_for(&layout, opened.hidden_party);
    start_parties(work, opened.instance, opened.hidden_party);
    seed_walk_give(&work->parties, layout.nodes, start, layout.node_count);
    kkw_read_fields(&work->record, &scratch->hidden_broadcast, work->hidden_commitment, &start,
                    &layout);
    expand_parties(work, FOR_COMMITMENTS | FOR_VIEWS);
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
    seed_pairs_forget(scratch->instance_path, INSTANCE_DEPTH);
    start_instances(work, response, scratch->instance_path, false);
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
                expand_parties(work, FOR_COMMITMENTS);
            }
            memcpy(work->merkle.digest, merkle_opening, DIGEST_BYTES);
            merkle_opening += (size_t)DIGEST_BYTES;
        }
        PROFILE_PHASE("commitments");
        merkle_push(&work->merkle, &work->hasher, node, 0);
    }
    finish_digest(digest, &work->challenge, &work->merkle, response, statement);
    return ENGINE_OK;
}

#endif
