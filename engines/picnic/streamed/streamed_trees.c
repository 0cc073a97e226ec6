#include "common.h"

#if PICNIC_SCHEME != 1

#include "streamed_trees.h"

static const lane_word *child_in(const struct seed_pair *pair, uint32_t node) {
    return pair->seeds + (node % 2 == 1 ? 0 : SEED_WORDS);
}

/* NULL if the seed is neither in a pair nor given. */
static const lane_word *seed_at_hand(struct seed_walk *walk, uint32_t node) {
    if (node > 0) {
        const struct seed_pair *pair = &walk->pairs[pair_index(tree_parent(node), walk->whole)];
        if (pair->parent == tree_parent(node)) {
            return child_in(pair, node);
        }
    }
    for (size_t index = 0; index < walk->count; index++) {
        if (walk->nodes[index] == node) {
            memcpy(walk->given, walk->seeds + index * SEED_BYTES, SEED_BYTES);
            return walk->given;
        }
    }
    return NULL;
}

const lane_word *seed_walk_to(struct seed_walk *walk, struct kkw_hasher *hasher, uint32_t node) {
    const lane_word *seed = NULL;
    unsigned climbed = 0;
    while ((seed = seed_at_hand(walk, ((node + 1) >> climbed) - 1)) == NULL) {
        climbed++;
    }
    hasher->instance = walk->tag;
    for (; climbed > 0; climbed--) {
        const lane_word parent = ((node + 1) >> climbed) - 1;
        struct seed_pair *pair = &walk->pairs[pair_index((uint32_t)parent, walk->whole)];
        kkw_child_seeds(hasher, pair->seeds, seed, &parent);
        pair->parent = (uint32_t)parent;
        seed = child_in(pair, ((node + 1) >> (climbed - 1)) - 1);
    }
    return seed;
}

void merkle_push(struct merkle_stack *stack, struct kkw_hasher *hasher, uint32_t node,
                 uint32_t top) {
    for (unsigned height = INSTANCE_DEPTH - depth_of(node); node != top; height++) {
        if (node % 2 == 0) {
            memcpy(stack->children, stack->waiting[height], DIGEST_BYTES);
            memcpy(stack->children + DIGEST_WORDS, stack->digest, DIGEST_BYTES);
        } else if (node == tree_last(INSTANCE_TREE, height)) {
            memcpy(stack->children, stack->digest, DIGEST_BYTES);
            memset(stack->children + DIGEST_WORDS, 0, DIGEST_BYTES);
        } else {
            memcpy(stack->waiting[height], stack->digest, DIGEST_BYTES);
            return;
        }
        node = tree_parent(node);
        const lane_word parent = node;
        kkw_merkle_parent(hasher, stack->digest, stack->children, &parent,
                          tree_has_lone_leaf(INSTANCE_TREE, node));
    }
}

#endif
