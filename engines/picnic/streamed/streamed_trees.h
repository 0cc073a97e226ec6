/* KKW's trees in memory that need only grow with their depth. */
#ifndef PICNIC_STREAMED_TREES_H
#define PICNIC_STREAMED_TREES_H

#include "kkw_hashes.h"
#include "tree.h"

#define NO_NODE UINT32_MAX

/* The two children of the node that was last expanded in this place. */
struct seed_pair {
    lane_word seeds[2 * SEED_WORDS];
    uint32_t parent;
};

/* A seed tree, known from the seeds of some nodes: the root's, or those of an opening. Visiting its
 * leaves in order hashes each node once. */
struct seed_walk {
    struct seed_pair *pairs; /* one for each depth, or if `whole` for each inner node */
    bool whole;
    const uint32_t *nodes;
    const uint8_t *seeds;
    size_t count;
    uint32_t tag;
    lane_word given[SEED_WORDS];
};

static inline void seed_pairs_forget(struct seed_pair *pairs, size_t count) {
    for (size_t index = 0; index < count; index++) {
        pairs[index].parent = NO_NODE;
    }
}

/* `pairs` are forgotten, or left by an earlier walk of the same tree. */
static inline void seed_walk_start(struct seed_walk *walk, struct seed_pair *pairs, bool whole,
                                   uint32_t tag) {
    walk->pairs = pairs;
    walk->whole = whole;
    walk->tag = tag;
}

static inline void seed_walk_give(struct seed_walk *walk, const uint32_t *nodes,
                                  const uint8_t *seeds, size_t count) {
    walk->nodes = nodes;
    walk->seeds = seeds;
    walk->count = count;
}

static inline void seed_walk_give_root(struct seed_walk *walk, const uint8_t seed[SEED_BYTES]) {
    static const uint32_t root = 0;
    seed_walk_give(walk, &root, seed, 1);
}

/* The seed of a node at or below a given one. It lasts until the walk's next call. */
#define seed_walk_to ENGINE_NAMESPACE(seed_walk_to)
const lane_word *seed_walk_to(struct seed_walk *walk, struct kkw_hasher *hasher, uint32_t node);

/* The left children that wait for their siblings, by height. */
struct merkle_stack {
    lane_word waiting[INSTANCE_DEPTH][DIGEST_WORDS];
    lane_word children[2 * DIGEST_WORDS];
    lane_word digest[DIGEST_WORDS];
};

/* Takes `digest` as that of `node`. Nodes must come from left to right and cover the subtree of
 * `top`; after the last of them, `digest` is that of `top`. */
#define merkle_push ENGINE_NAMESPACE(merkle_push)
void merkle_push(struct merkle_stack *stack, struct kkw_hasher *hasher, uint32_t node,
                 uint32_t top);

static inline unsigned depth_of(uint32_t node) {
    return 31 - (unsigned)__builtin_clz(node + 1);
}

/* Where a walk holds the children of `parent`. */
static inline size_t pair_index(uint32_t parent, bool whole) {
    return whole ? parent : depth_of(parent);
}

/* The instances below a node run from the first to just before the end. */
static inline uint32_t first_instance_below(uint32_t node) {
    return ((node + 1) << (INSTANCE_DEPTH - depth_of(node))) - ((uint32_t)1 << INSTANCE_DEPTH);
}

static inline uint32_t end_of_instances_below(uint32_t node) {
    const uint32_t end =
        first_instance_below(node) + ((uint32_t)1 << (INSTANCE_DEPTH - depth_of(node)));
    return MIN_OF(end, PICNIC_INSTANCES);
}

#endif
