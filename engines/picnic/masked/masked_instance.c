/* An instance of Picnic3 on shares, as streamed_kkw.h describes.
 *
 * Reference: Aranha, Berndt, Eisenbarth, Seker, Takahashi, Wilke and Zaverucha, "Side-Channel
 * Protections for Picnic Signatures", TCHES 2021, algorithm 4. */
#include "kkw_fields.h"
#include "proof.h"

static void forget_pairs(struct held_pair *pairs, size_t count) {
    for (size_t index = 0; index < count; index++) {
        pairs[index].parent = NO_NODE;
    }
}

/* Lasts until the tree's next call. Also leaves the hasher set to the tree's instance. */
static lane_word *seed_of(struct masked_instance *work, struct held_tree *tree, uint32_t node) {
    PROFILE_PHASE("seed-trees");
    work->hasher.instance = tree->tag;
    lane_word *seed = tree->root;
    for (unsigned below = depth_of(node); below-- > 0;) {
        const uint32_t child = ((node + 1) >> below) - 1;
        struct held_pair *pair = &tree->pairs[pair_index(tree_parent(child), tree->whole)];
        if (pair->parent != tree_parent(child)) {
            pair->parent = tree_parent(child);
            masked_child_seeds(&work->masked, pair->seeds, seed, pair->parent);
        }
        seed = pair->seeds + (child % 2 == 1 ? 0 : HELD_SEED_WORDS);
    }
    return seed;
}

static lane_word *party_seed(struct masked_instance *work, uint32_t party) {
    return seed_of(work, &work->parties, tree_leaf(PARTY_TREE, party));
}

static NEVER_INLINE void encode_block(struct encoding out, const uint8_t block[BLOCK_BYTES]) {
    out.share[0][BLOCK_WORDS - 1] = 0;
    memcpy(out.share[0], block, BLOCK_BYTES);
    masked_encode(out, BLOCK_WORDS);
}

/* Returns false if the key's padding is set, which no simulation would notice. */
static NEVER_INLINE bool encode_key(struct encoding out, const uint8_t key[BLOCK_BYTES]) {
    encode_block(out, key);
    bool is_padded_well = padding_of(key, LOWMC_BITS) == 0;
    /* The caller learns whether the key is refused. */
    crypto_declassify(&is_padded_well, sizeof is_padded_well);
    return is_padded_well;
}

static NEVER_INLINE void encode_offsets(lowmc_offsets out[SHARES],
                                        const struct statement *statement) {
    out[0] = statement->offsets;
    bits_add_block(out[0].output, statement->ciphertext);
    masked_encode(ENCODING_OF(out, output), BLOCK_WORDS);
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        masked_encode(ENCODING_OF(out, layer[round]), LAYER_WORDS);
    }
}

int instances_begin(struct masked_instance *work, struct prover_state *state,
                    const uint8_t key[BLOCK_BYTES], const struct statement *statement) {
    struct prover_secrets *secrets = &state->secrets;
    uint64_t ciphertext[SHARES][BLOCK_WORDS];
    uint64_t plaintext[SHARES][BLOCK_WORDS];
    const struct encoding keys[] = {ENCODING(secrets->key), ENCODING(ciphertext),
                                    ENCODING(plaintext)};
    /* The public key needs no masks. With them, all that depends on it is gathered here, and a
     * test that varies the key pair can judge everything else. */
    TRACE_REGION_BEGIN("public-key");
    encode_block(keys[1], statement->ciphertext);
    encode_block(keys[2], statement->plaintext);
    encode_offsets(secrets->offsets, statement);
    share_fence();
    TRACE_REGION_END();

    TRACE_REGION_BEGIN("key-splitting");
    const bool is_padded_well = encode_key(keys[0], key);
    share_fence();
    TRACE_REGION_END();
    if (!is_padded_well) {
        return ENGINE_REJECTED;
    }
    masked_coins(&work->masked.xof, state->salt, secrets->root_seed, keys, statement);
    forget_pairs(secrets->pairs, KEPT_PAIRS);
    return ENGINE_OK;
}

void instances_rewind(struct masked_instance *work, struct prover_state *state) {
    work->hasher.salt = state->salt;
    work->hasher.active = 1;
    work->masked.plain = &work->hasher;
    work->instances =
        (struct held_tree){state->secrets.root_seed, state->secrets.pairs, KEEPS_SEED_TREE, 0};
}

static struct kkw_tape *expand_tape(struct masked_instance *work, lane_word *seed, uint32_t party) {
    struct kkw_tape *tape = work->tapes[KEEPS_MASKED_TAPES ? party : 0];
    PROFILE_PHASE("tapes");
    masked_expand_tape(&work->masked, tape, seed, party);
    return tape;
}

ONE_SHARE void add_tape(struct kkw_tape *restrict sum, const struct kkw_tape *restrict tape) {
    for (size_t word = 0; word < PICNIC_WORDS(TAPE_BITS); word++) {
        sum->word[word] ^= tape->word[word];
    }
}

ONE_SHARE void copy_sum(lane_word *restrict out, const lane_word *restrict in) {
    memcpy(out, in, PICNIC_WORDS(TAPE_BITS) * sizeof *in);
}

static void commit_party(struct masked_instance *work, lane_word *seed, uint32_t party) {
    PROFILE_PHASE("commitments");
    masked_commit(&work->masked, work->commitment, seed, party, ENCODING_OF(work->mpc.record, aux));
}

static void enter_instance(struct masked_instance *work, uint32_t instance) {
    lane_word *root = seed_of(work, &work->instances, tree_leaf(INSTANCE_TREE, instance));
    forget_pairs(work->party_path, PARTY_DEPTH);
    work->parties = (struct held_tree){root, work->party_path, false, instance};
    memset(work->mpc.sum, 0, sizeof work->mpc.sum);
}

static void preprocess(struct masked_instance *work) {
    PROFILE_PHASE("preprocessing");
    masked_preprocess(&work->mpc);
}

static void expand_parties(struct masked_instance *work, bool committing) {
    xof_init(&work->commitments);
    for (uint32_t party = 0; party < PICNIC_PARTIES; party++) {
        lane_word *seed = party_seed(work, party);
        const struct kkw_tape *tape = expand_tape(work, seed, party);
        FOR_EACH_SHARE(share) {
            add_tape(&work->mpc.sum[share], &tape[share]);
        }
        if (party == LAST_PARTY) {
            preprocess(work);
        }
        if (committing) {
            commit_party(work, seed, party);
            xof_absorb(&work->commitments, (const uint8_t *)work->commitment, DIGEST_BYTES);
        }
    }
    if (committing) {
        xof_finish(&work->commitments);
        xof_squeeze(&work->commitments, (uint8_t *)work->commitment, DIGEST_BYTES);
        PROFILE_PHASE("challenge");
        xof_absorb(&work->challenge, (const uint8_t *)work->commitment, DIGEST_BYTES);
    }
}

static uint64_t run_on_key(struct masked_instance *work, struct prover_secrets *secrets) {
    PROFILE_PHASE("online");
    TRACE_ONLINE();
    masked_refresh(ENCODING(secrets->key), BLOCK_WORDS);
    return masked_online(&work->mpc, ENCODING(secrets->key), secrets->offsets);
}

static void broadcast_party(struct masked_instance *work, uint32_t party) {
    const struct kkw_tape *tape =
        KEEPS_MASKED_TAPES ? work->tapes[party] : expand_tape(work, party_seed(work, party), party);
    PROFILE_PHASE("online");
    masked_broadcast(&work->mpc, tape, party == LAST_PARTY);
}

uint64_t instance_leaf(struct masked_instance *work, struct prover_secrets *secrets,
                       uint32_t instance, bool committing) {
    enter_instance(work, instance);
    expand_parties(work, committing);
    if (committing && sum_is_kept(instance)) {
        FOR_EACH_SHARE(share) {
            copy_sum(kept_sum(secrets->sums[share], instance), work->mpc.sum[share].word);
        }
    }
    const uint64_t difference = run_on_key(work, secrets);
    const struct encoding masked_key = ENCODING_OF(work->mpc.record, masked_key);
    PROFILE_PHASE("commitments");
    masked_views_start(&work->masked, masked_key);
    for (uint32_t party = 0; party < PICNIC_PARTIES; party++) {
        broadcast_party(work, party);
        PROFILE_PHASE("commitments");
        masked_views_add(&work->masked, ENCODING_OF(work->mpc.broadcast, word));
    }
    masked_views_end(&work->masked, work->merkle.digest);
    TRACE_STOP_AND_SORT((uint32_t)((masked_key.share[0][0] ^ masked_key.share[1][0]) >> 63 ^
                                   (secrets->key[0][0] ^ secrets->key[1][0]) >> 7));
    return difference;
}

static void write_seeds(uint8_t *out, struct masked_instance *work, struct held_tree *tree,
                        const uint32_t *nodes, size_t count) {
    for (size_t index = 0; index < count; index++) {
        masked_write_seed(out + index * SEED_BYTES, seed_of(work, tree, nodes[index]));
    }
}

void instances_write_seeds(uint8_t *out, struct masked_instance *work, const uint32_t *nodes,
                           size_t count) {
    write_seeds(out, work, &work->instances, nodes, count);
}

static void decode_in_place(struct encoding string, size_t bits) {
    masked_decode(string.share[0], string, PICNIC_WORDS(bits));
}

uint64_t instance_open(uint8_t *out, struct masked_instance *work, struct prover_secrets *secrets,
                       struct opened_instance opened, const struct instance_layout *layout) {
    struct masked_mpc *mpc = &work->mpc;
    enter_instance(work, opened.instance);
    if (sum_is_kept(opened.instance)) {
        FOR_EACH_SHARE(share) {
            copy_sum(mpc->sum[share].word, kept_sum(secrets->sums[share], opened.instance));
        }
        preprocess(work);
        if (KEEPS_MASKED_TAPES) {
            expand_tape(work, party_seed(work, opened.hidden_party), opened.hidden_party);
        }
    } else {
        expand_parties(work, false);
    }
    const uint64_t difference = run_on_key(work, secrets);
    commit_party(work, party_seed(work, opened.hidden_party), opened.hidden_party);
    broadcast_party(work, opened.hidden_party);
    write_seeds(out, work, &work->parties, layout->nodes, layout->node_count);
    /* aux stays secret with the last party. Its first share is then written, and overwritten. */
    if (opened.hidden_party != LAST_PARTY) {
        decode_in_place(ENCODING_OF(mpc->record, aux), AUX_BITS);
    }
    decode_in_place(ENCODING_OF(mpc->record, masked_key), LOWMC_BITS);
    decode_in_place(ENCODING_OF(mpc->broadcast, word), BROADCAST_BITS);
    kkw_write_fields(&out, layout, &mpc->record[0], &mpc->broadcast[0], work->commitment);
    return difference;
}
