/* The seed tree and the Merkle tree over the instances (specification, section 7.3). */
#include "common.h"

#if PICNIC_SCHEME != 1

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

#endif
