/* The challenge of Picnic2 and Picnic3 and the layout of their response:
 *
 *     salt | seeds of the closed instances | Merkle opening | each opened instance, ascending
 *     an instance: seeds of the visible parties | aux | masked key | broadcast | commitment */
#ifndef PICNIC_KKW_FORMAT_H
#define PICNIC_KKW_FORMAT_H

#include "tree.h"

#define LAST_PARTY (PICNIC_PARTIES - 1)

struct opened_instance {
    uint16_t instance;
    uint16_t hidden_party;
};

struct challenge {
#if PICNIC_SCHEME == 3
    uint8_t digest[DIGEST_BYTES];
#endif
    struct opened_instance drawn[PICNIC_OPENED];
    struct opened_instance ascending[PICNIC_OPENED];
    /* One bit for each node over the instances: whether an opened one is at or below it. */
    uint32_t hot[PICNIC_CEILING(INSTANCE_TREE_NODES, 32)];
    /* The nodes whose seeds, and whose Merkle digests, the response holds, in its order. */
    uint32_t seed_nodes[COVER_MAX];
    uint32_t merkle_nodes[COVER_MAX];
    size_t cover;
};

static inline bool challenge_is_hot(const struct challenge *challenge, uint32_t node) {
    return challenge->hot[node / 32] >> (node % 32) & 1;
}

/* Whether a verifier knows the seed of this inner node over the instances. */
static inline bool challenge_gives_seed(const struct challenge *challenge, uint32_t node) {
    return !challenge_is_hot(challenge, node) && !(tree_has_lone_leaf(INSTANCE_TREE, node) &&
                                                   challenge_is_hot(challenge, tree_parent(node)));
}

/* Offsets in the response. */
#define SEED_OPENING_OFFSET SALT_BYTES
static inline size_t merkle_opening_offset(const struct challenge *challenge) {
    return SEED_OPENING_OFFSET + challenge->cover * SEED_BYTES;
}
static inline size_t instances_offset(const struct challenge *challenge) {
    return merkle_opening_offset(challenge) + challenge->cover * DIGEST_BYTES;
}

/* One opened instance. It starts with the seeds of `nodes`; offsets count from there. */
struct instance_layout {
    uint32_t nodes[PARTY_DEPTH];
    unsigned node_count;
    size_t aux; /* empty when the last party is the hidden one */
    size_t masked_key;
    size_t broadcast;
    size_t commitment;
    size_t end;
};

#define instance_layout_for ENGINE_NAMESPACE(instance_layout_for)
void instance_layout_for(struct instance_layout *layout, uint32_t hidden_party);

#endif
