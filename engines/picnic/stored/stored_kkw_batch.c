/* What the prover and the verifier of stored_kkw.h do alike. */
#include "common.h"

#if PICNIC_SCHEME != 1

#include "stored_kkw.h"

/* Takes the next lane of the batch, which `count` lanes precede. */
static struct kkw_group *add_instance(struct kkw_batch *batch, unsigned count, uint32_t instance,
                                      uint32_t hidden_party) {
    struct kkw_group *group = &batch->group[count / XOF_LANES];
    if (count % XOF_LANES == 0) {
        group->instance = lanes_broadcast(instance);
        group->hidden_party = lanes_broadcast(hidden_party);
    }
    LANE(group->instance, count % XOF_LANES) = instance;
    LANE(group->hidden_party, count % XOF_LANES) = hidden_party;
    group->active = count % XOF_LANES + 1;
    batch->groups = count / XOF_LANES + 1;
    return group;
}

bool stored_next_closed(struct kkw_batch *batch, uint32_t *next,
                        const struct challenge *challenge) {
    unsigned count = 0;
    for (; *next < PICNIC_INSTANCES && count < BATCH_LANES; ++*next) {
        if (challenge == NULL || !challenge_is_hot(challenge, tree_leaf(INSTANCE_TREE, *next))) {
            add_instance(batch, count++, *next, PICNIC_PARTIES);
        }
    }
    return count > 0;
}

bool stored_next_opened(struct kkw_batch *batch, struct opened_cursor *cursor,
                        const struct challenge *challenge) {
    unsigned count = 0;
    for (; cursor->index < PICNIC_OPENED && count < BATCH_LANES; cursor->index++, count++) {
        const struct opened_instance opened = challenge->ascending[cursor->index];
        struct kkw_group *group = add_instance(batch, count, opened.instance, opened.hidden_party);
        const unsigned lane = count % XOF_LANES;
        instance_layout_for(&group->layout[lane], opened.hidden_party);
        group->offset[lane] = cursor->offset;
        cursor->offset += group->layout[lane].end;
        for (unsigned idle = 1; lane == 0 && idle < XOF_LANES; idle++) {
            group->layout[idle] = group->layout[0];
            group->offset[idle] = group->offset[0];
        }
    }
    return count > 0;
}

void stored_load_roots(struct kkw_batch *batch, const seed_tree seeds) {
    for (unsigned index = 0; index < batch->groups; index++) {
        struct kkw_group *group = &batch->group[index];
        load_rows(group->party_seeds[0], seeds, SEED_BYTES,
                  group->instance + tree_first(INSTANCE_TREE, 0), SEED_BYTES);
    }
}

/* Puts the response's seeds for the nodes at one height over whatever those lanes hold. */
static void insert_opened_seeds(struct kkw_group *group, const uint8_t *response, unsigned height) {
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        const struct instance_layout *layout = &group->layout[lane];
        for (size_t index = 0; index < layout->node_count; index++) {
            const uint32_t node = layout->nodes[index];
            if (node < tree_first(PARTY_TREE, height) || node > tree_last(PARTY_TREE, height)) {
                continue;
            }
            const uint8_t *seed = response + group->offset[lane] + index * SEED_BYTES;
            for (size_t word = 0; word < SEED_WORDS; word++) {
                LANE(group->party_seeds[node][word], lane) = load64(seed + 8 * word);
            }
        }
    }
}

/* In how many of an opened group's instances the verifier has the seed of an inner node. */
static unsigned lanes_knowing(const struct kkw_group *group, uint32_t node, unsigned height) {
    if (tree_has_lone_leaf(PARTY_TREE, node)) {
        node = tree_parent(node);
        height++;
    }
    unsigned count = 0;
    for (unsigned lane = 0; lane < group->active; lane++) {
        const uint32_t hidden = (uint32_t)LANE(group->hidden_party, lane);
        count += tree_ancestor(PARTY_TREE, hidden, height) != node;
    }
    return count;
}

/* Lanes that lack a node's seed hash zeros along, and end with a useless seed for the hidden party.
 */
static void expand_party_level(struct kkw_hasher *hasher, struct kkw_group *group, unsigned height,
                               bool opened) {
    lane_word *seeds = (lane_word *)group->party_seeds;
    const uint32_t last = tree_last(PARTY_TREE, height);
    hasher->instance = group->instance;
    for (uint32_t node = tree_first(PARTY_TREE, height); node <= last; node++) {
        const lane_word nodes = lanes_broadcast(node);
        lane_word *children = seeds + (2 * (size_t)node + 1) * SEED_WORDS;
        hasher->active = opened ? lanes_knowing(group, node, height) : group->active;
        if (hasher->active > 0) {
            kkw_child_seeds(hasher, children, group->party_seeds[node], &nodes);
        } else {
            bits_clear(children, (size_t)2 * SEED_WORDS);
        }
    }
}

static void expand_party_seeds(struct kkw_batch *batch, const uint8_t *response) {
    PROFILE_PHASE("seed-trees");
    for (unsigned height = PARTY_DEPTH; height > 0; height--) {
        for (unsigned index = 0; index < batch->groups; index++) {
            expand_party_level(&batch->hasher, &batch->group[index], height, response != NULL);
        }
        kkw_flush(&batch->hasher);
        for (unsigned index = 0; response != NULL && index < batch->groups; index++) {
            insert_opened_seeds(&batch->group[index], response, height - 1);
        }
    }
}

static bool is_opened(const struct kkw_group *group) {
    return LANE(group->hidden_party, 0) != PICNIC_PARTIES;
}

/* Sets the hasher to one party of a group, and gives that party's seeds. */
ALWAYS_INLINE const lane_word *enter_party(struct kkw_hasher *hasher, const struct kkw_group *group,
                                           uint32_t party) {
    hasher->instance = group->instance;
    hasher->active = group->active - (is_opened(group) ? lanes_hiding(group, party) : 0);
    return group->party_seeds[tree_leaf(PARTY_TREE, party)];
}

static void add_tape(struct kkw_tape *restrict sum, struct kkw_tape *restrict tape,
                     const struct kkw_group *group, uint32_t party) {
    if (party == LAST_PARTY) {
        const lane_word all = lanes_broadcast(UINT64_MAX);
        mpc_drop_products(tape, &all);
    }
    if (is_opened(group) && lanes_hiding(group, party) > 0) {
        const lane_word visible = ~lanes_equal(group->hidden_party, party);
        for (size_t word = 0; word < PICNIC_WORDS(TAPE_BITS); word++) {
            tape->word[word] &= visible;
        }
    }
    for (size_t word = 0; word < PICNIC_WORDS(TAPE_BITS); word++) {
        sum->word[word] ^= tape->word[word];
    }
}

static void expand_tapes(struct kkw_batch *batch, struct kkw_tape tapes[BATCH_GROUPS],
                         uint32_t party) {
    const lane_word parties = lanes_broadcast(party);
    for (unsigned index = 0; index < batch->groups; index++) {
        const lane_word *seed = enter_party(&batch->hasher, &batch->group[index], party);
        kkw_expand_tape(&batch->hasher, &tapes[index], seed, &parties);
    }
    kkw_flush(&batch->hasher);
    for (unsigned index = 0; index < batch->groups; index++) {
        add_tape(&batch->sums[index], &tapes[index], &batch->group[index], party);
    }
}

static void start_digests(struct kkw_batch *batch) {
    for (unsigned first = 0; first < batch->groups; first += XOF_GROUPS) {
        const unsigned count = MIN_OF(batch->groups - first, XOF_GROUPS);
        /* Only a batch's last group has idle lanes. */
        const unsigned active = (count - 1) * XOF_LANES + batch->group[first + count - 1].active;
        xof_groups_init(&batch->sponges[first / XOF_GROUPS], count, active);
    }
}

/* Writes each instance's digest into a table, whose row for instance 0 is `first_row`. */
static void finish_digests(struct kkw_batch *batch, uint8_t *table, uint32_t first_row) {
    for (unsigned index = 0; index < batch->groups; index++) {
        struct kkw_group *group = &batch->group[index];
        if (index % XOF_GROUPS == 0) {
            xof_groups_output(&batch->sponges[index / XOF_GROUPS], group->commitment, sizeof *group,
                              DIGEST_WORDS);
        }
        store_rows(table, DIGEST_BYTES, group->instance + first_row, group->commitment,
                   DIGEST_BYTES);
    }
}

/* Adds a party's commitment to each group's digest, or the response's in the lanes that hide that
 * party. */
static void commit_party(struct kkw_batch *batch, uint32_t party,
                         const struct kkw_record *records) {
    const lane_word parties = lanes_broadcast(party);
    for (unsigned index = 0; index < batch->groups; index++) {
        struct kkw_group *group = &batch->group[index];
        const lane_word *seed = enter_party(&batch->hasher, group, party);
        if (party == LAST_PARTY) {
            kkw_commit_last(&batch->hasher, group->commitment, seed, records[index].aux);
        } else {
            kkw_commit(&batch->hasher, group->commitment, seed, &parties);
        }
    }
    kkw_flush(&batch->hasher);
    for (unsigned index = 0; index < batch->groups; index++) {
        struct kkw_group *group = &batch->group[index];
        if (is_opened(group)) {
            const lane_word hidden = lanes_equal(group->hidden_party, party);
            for (size_t word = 0; word < DIGEST_WORDS; word++) {
                group->commitment[word] ^=
                    (group->commitment[word] ^ group->hidden_commitment[word]) & hidden;
            }
        }
    }
    for (unsigned first = 0; first < batch->groups; first += XOF_GROUPS) {
        xof_groups_absorb(&batch->sponges[first / XOF_GROUPS], batch->group[first].commitment,
                          sizeof *batch->group, DIGEST_BYTES);
    }
}

void stored_expand_parties(struct kkw_batch *batch, const uint8_t *response, bool keep_tapes) {
    expand_party_seeds(batch, response);
    PROFILE_PHASE("tapes");
    for (unsigned index = 0; index < batch->groups; index++) {
        bits_clear(batch->sums[index].word, STRING_WORDS(TAPE_BITS));
    }
    for (uint32_t party = 0; party < PICNIC_PARTIES; party++) {
        expand_tapes(batch, batch->tapes[keep_tapes ? party : 0], party);
    }
}

void stored_commit_parties(struct kkw_batch *batch, const struct kkw_record *records,
                           instance_digests commitments) {
    PROFILE_PHASE("commitments");
    start_digests(batch);
    for (uint32_t party = 0; party < PICNIC_PARTIES; party++) {
        commit_party(batch, party, records);
    }
    finish_digests(batch, commitments, 0);
}

/* Sets `broadcasts` for the parties from `first` on. */
static void broadcast_parties(struct kkw_batch *batch, const struct kkw_record *records,
                              uint32_t first) {
    struct mpc_party parties[MPC_PARTIES_AT_ONCE];
    const size_t count = MIN_OF(MPC_PARTIES_AT_ONCE, PICNIC_PARTIES - first);
    for (size_t index = 0; index < count; index++) {
        parties[index] = (struct mpc_party){batch->tapes[first + index], batch->broadcasts[index]};
    }
    PROFILE_PHASE("online");
    mpc_broadcast_each(&batch->mpc, parties, count, records, batch->groups);
    PROFILE_PHASE("commitments");
}

/* Adds what does not come from the party's tape. A hidden party's tape is zero. */
static void complete_broadcast(struct kkw_broadcast *broadcast, const struct kkw_group *group,
                               uint32_t party, const struct kkw_record *record,
                               const struct kkw_broadcast *hidden) {
    if (party == LAST_PARTY) {
        mpc_add_aux(broadcast, record, lanes_broadcast(UINT64_MAX));
    }
    if (hidden != NULL && lanes_hiding(group, party) > 0) {
        const lane_word lanes = lanes_equal(group->hidden_party, party);
        for (size_t word = 0; word < PICNIC_WORDS(BROADCAST_BITS); word++) {
            broadcast->word[word] ^= hidden->word[word] & lanes;
        }
    }
}

void stored_commit_views(struct kkw_batch *batch, const struct kkw_record *records,
                         const struct kkw_broadcast *hidden, merkle_tree merkle) {
    PROFILE_PHASE("commitments");
    start_digests(batch);
    for (unsigned first = 0; first < batch->groups; first += XOF_GROUPS) {
        kkw_views_start(&batch->sponges[first / XOF_GROUPS], &records[first]);
    }
    for (uint32_t party = 0; party < PICNIC_PARTIES; party++) {
        struct kkw_broadcast *broadcasts = batch->broadcasts[party % MPC_PARTIES_AT_ONCE];
        if (party % MPC_PARTIES_AT_ONCE == 0) {
            broadcast_parties(batch, records, party);
        }
        for (unsigned index = 0; index < batch->groups; index++) {
            complete_broadcast(&broadcasts[index], &batch->group[index], party, &records[index],
                               hidden == NULL ? NULL : &hidden[index]);
        }
        for (unsigned first = 0; first < batch->groups; first += XOF_GROUPS) {
            kkw_views_add(&batch->sponges[first / XOF_GROUPS], &broadcasts[first]);
        }
    }
    finish_digests(batch, merkle, tree_first(INSTANCE_TREE, 0));
}

void stored_digest(uint8_t digest[DIGEST_BYTES], struct kkw_batch *batch,
                   const instance_digests commitments, const merkle_tree merkle,
                   const struct statement *statement) {
    PROFILE_PHASE("challenge");
    xof_init(&batch->xof);
    xof_absorb(&batch->xof, commitments, sizeof(instance_digests));
    xof_absorb(&batch->xof, merkle, DIGEST_BYTES);
    statement_digest(digest, &batch->xof, batch->hasher.salt, statement);
}

#endif
