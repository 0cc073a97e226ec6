/* The shape of KKW's trees (specification, section 7.3). Nodes are numbered as in a full tree: the
 * root is 0 and the children of v are 2v + 1 and 2v + 2. Heights count up from the leaves, and a
 * node is real if one of the tree's leaves is at or below it. */
#ifndef PICNIC_TREE_H
#define PICNIC_TREE_H

#include <stdbool.h>

#include "common.h"
#include "params.h"

struct tree_shape {
    uint32_t leaves;
    unsigned depth;
};

#define PARTY_TREE ((struct tree_shape){PICNIC_PARTIES, PARTY_DEPTH})
#define INSTANCE_TREE ((struct tree_shape){PICNIC_INSTANCES, INSTANCE_DEPTH})

/* Array lengths, with room for the missing sibling of an odd last leaf. */
#define PARTY_TREE_NODES ((1 << PARTY_DEPTH) + PICNIC_PARTIES)
#define INSTANCE_TREE_NODES ((1 << INSTANCE_DEPTH) + PICNIC_INSTANCES)

/* The node at `height` above a leaf. */
static inline uint32_t tree_ancestor(struct tree_shape tree, uint32_t leaf, unsigned height) {
    return ((((uint32_t)1 << tree.depth) + leaf) >> height) - 1;
}

static inline uint32_t tree_leaf(struct tree_shape tree, uint32_t leaf) {
    return tree_ancestor(tree, leaf, 0);
}

/* The real nodes at a height run from the first to the last. */
static inline uint32_t tree_first(struct tree_shape tree, unsigned height) {
    return tree_ancestor(tree, 0, height);
}

static inline uint32_t tree_last(struct tree_shape tree, unsigned height) {
    return tree_ancestor(tree, tree.leaves - 1, height);
}

static inline uint32_t tree_parent(uint32_t node) {
    return (node - 1) / 2;
}

static inline uint32_t tree_sibling(uint32_t node) {
    return ((node + 1) ^ 1) - 1;
}

/* Whether the last leaf is the only child of `node`. An opening that would hold such a node's seed
 * holds the leaf's instead. */
static inline bool tree_has_lone_leaf(struct tree_shape tree, uint32_t node) {
    return tree.leaves % 2 == 1 && node == tree_last(tree, 1);
}

#endif
