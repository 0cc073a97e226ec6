/* What the prover and the verifier of stored_kkw.h do alike. */
#include "common.h"

#if PICNIC_SCHEME != 1

#include "hashing.h"
#include "stored_kkw.h"

static bool is_wanted(const struct challenge *challenge, uint32_t node, bool merkle) {
    if (challenge == NULL) {
        return true;
    }
    return merkle ? challenge_is_hot(challenge, node) : challenge_gives_seed(challenge, node);
}

/* The next wanted nodes below `end`, one for each lane. Returns how many there are. */
static unsigned next_nodes(lane_word *nodes, uint32_t *next, uint32_t end,
                           const struct challenge *challenge, bool merkle) {
    unsigned count = 0;
    for (; *next < end && count < XOF_LANES; ++*next) {
        if (is_wanted(challenge, *next, merkle)) {
            if (count == 0) {
                *nodes = lanes_broadcast(*next);
            }
            LANE(*nodes, count++) = *next;
        }
    }
    return count;
}

/* Between lane order and the rows of a table that `rows` names. */
static void load_rows(lane_word *out, const uint8_t *table, size_t row_bytes, lane_word rows,
                      size_t length) {
    const uint8_t *strings[XOF_LANES];
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        strings[lane] = table + LANE(rows, lane) * row_bytes;
    }
    lanes_from_bytes(out, strings, length);
}

static void store_rows(uint8_t *table, size_t row_bytes, lane_word rows, const lane_word *in,
                       size_t length) {
    uint8_t *strings[XOF_LANES];
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        strings[lane] = table + LANE(rows, lane) * row_bytes;
    }
    lanes_to_bytes(strings, in, length);
}

/* Hashes the wanted nodes from `next` to just before `end`: down to their children's seeds, or in
 * a Merkle tree up from their children's digests. */
ALWAYS_INLINE void hash_nodes(struct kkw_batch *batch, uint8_t *tree, uint32_t next, uint32_t end,
                              const struct challenge *challenge, bool merkle, bool lone_leaf) {
    struct kkw_hasher *hasher = &batch->hasher;
    lane_word nodes[XOF_QUEUE_LENGTH];
    while (next < end) {
        size_t count = 0;
        for (; count < XOF_QUEUE_LENGTH; count++) {
            lane_word *digests = batch->digests[count];
            hasher->active = next_nodes(&nodes[count], &next, end, challenge, merkle);
            if (hasher->active == 0) {
                break;
            }
            if (merkle) {
                load_rows(digests, tree, DIGEST_BYTES, 2 * nodes[count] + 1,
                          (size_t)(lone_leaf ? 1 : 2) * DIGEST_BYTES);
                kkw_merkle_parent(hasher, digests, digests, &nodes[count], lone_leaf);
            } else {
                load_rows(digests + DIGEST_WORDS, tree, SEED_BYTES, nodes[count], SEED_BYTES);
                kkw_child_seeds(hasher, digests, digests + DIGEST_WORDS, &nodes[count]);
            }
        }
        kkw_flush(hasher);
        for (size_t index = 0; index < count; index++) {
            store_rows(tree, merkle ? DIGEST_BYTES : SEED_BYTES,
                       merkle ? nodes[index] : 2 * nodes[index] + 1, batch->digests[index],
                       DIGEST_BYTES);
        }
    }
}

void stored_expand_seeds(struct kkw_batch *batch, seed_tree seeds,
                         const struct challenge *challenge) {
    PROFILE_PHASE("seed-trees");
    batch->hasher.instance = lanes_broadcast(0);
    for (unsigned height = INSTANCE_DEPTH; height > 0; height--) {
        hash_nodes(batch, seeds, tree_first(INSTANCE_TREE, height),
                   tree_last(INSTANCE_TREE, height) + 1, challenge, false, false);
    }
}

void stored_build_merkle(struct kkw_batch *batch, merkle_tree merkle,
                         const struct challenge *challenge) {
    PROFILE_PHASE("commitments");
    for (unsigned height = 1; height <= INSTANCE_DEPTH; height++) {
        uint32_t end = tree_last(INSTANCE_TREE, height) + 1;
        if (tree_has_lone_leaf(INSTANCE_TREE, end - 1)) {
            hash_nodes(batch, merkle, end - 1, end, challenge, true, true);
            end--;
        } else if (2 * end > tree_last(INSTANCE_TREE, height - 1)) {
            /* Above the leaves, a missing right child counts as zeros. */
            memset(merkle + (size_t)2 * end * DIGEST_BYTES, 0, DIGEST_BYTES);
        }
        hash_nodes(batch, merkle, tree_first(INSTANCE_TREE, height), end, challenge, true, false);
    }
}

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
        xof_lanes_absorb(&group->digest, group->commitment, DIGEST_BYTES);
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
    for (unsigned index = 0; index < batch->groups; index++) {
        xof_lanes_init(&batch->group[index].digest, batch->group[index].active);
    }
    for (uint32_t party = 0; party < PICNIC_PARTIES; party++) {
        commit_party(batch, party, records);
    }
    for (unsigned index = 0; index < batch->groups; index++) {
        struct kkw_group *group = &batch->group[index];
        hash_output(&group->digest, group->commitment, DIGEST_WORDS);
        store_rows(commitments, DIGEST_BYTES, group->instance, group->commitment, DIGEST_BYTES);
    }
}

/* Sets `broadcasts` for the parties from `first` on. */
static void broadcast_parties(struct kkw_batch *batch, const struct kkw_record *records, uint32_t first) {
    struct mpc_party parties[MPC_PARTIES_AT_ONCE];
    const size_t count = MIN_OF(MPC_PARTIES_AT_ONCE, PICNIC_PARTIES - first);
    for (size_t index = 0; index < count; index++) {
        parties[index] = (struct mpc_party){batch->tapes[first + index], batch->broadcasts[index]};
    }
    PROFILE_PHASE("online");
    mpc_broadcast_each(&batch->mpc, parties, count, records, batch->groups);
    PROFILE_PHASE("commitments");
}

void stored_commit_views(struct kkw_batch *batch, const struct kkw_record *records,
                         const struct kkw_broadcast *hidden, merkle_tree merkle) {
    PROFILE_PHASE("commitments");
    for (unsigned index = 0; index < batch->groups; index++) {
        struct kkw_group *group = &batch->group[index];
        kkw_views_start(&group->digest, records[index].masked_key, group->active);
    }
    for (uint32_t party = 0; party < PICNIC_PARTIES; party++) {
        if (party % MPC_PARTIES_AT_ONCE == 0) {
            broadcast_parties(batch, records, party);
        }
        for (unsigned index = 0; index < batch->groups; index++) {
            struct kkw_group *group = &batch->group[index];
            struct kkw_broadcast *broadcast = &batch->broadcasts[party % MPC_PARTIES_AT_ONCE][index];
            if (party == LAST_PARTY) {
                mpc_add_aux(broadcast, &records[index], lanes_broadcast(UINT64_MAX));
            }
            if (hidden != NULL && lanes_hiding(group, party) > 0) {
                /* A hidden party's tape is zero, and so is what it gave above. */
                const lane_word lanes = lanes_equal(group->hidden_party, party);
                for (size_t word = 0; word < PICNIC_WORDS(BROADCAST_BITS); word++) {
                    broadcast->word[word] ^= hidden[index].word[word] & lanes;
                }
            }
            kkw_views_add(&group->digest, broadcast);
        }
    }
    for (unsigned index = 0; index < batch->groups; index++) {
        struct kkw_group *group = &batch->group[index];
        hash_output(&group->digest, group->commitment, DIGEST_WORDS);
        store_rows(merkle, DIGEST_BYTES, group->instance + tree_first(INSTANCE_TREE, 0),
                   group->commitment, DIGEST_BYTES);
    }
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
