#include "trees.h"

#ifdef BISCUIT_RAM_BUDGET

_Static_assert(XOF_LANES == 1, "BISCUIT_RAM_BUDGET needs a back end with one lane");

/* The party's ancestor at a depth of at least 1, or its sibling. */
static uint8_t *path_node(const struct trees *trees, size_t depth, uint32_t party,
                          uint32_t sibling) {
    return trees->storage->pairs[depth - 1][(party >> (DEPTH - depth) & 1) ^ sibling];
}

static void derive_pair(struct trees *trees, size_t repetition, size_t depth, uint32_t party) {
    const struct tree_source *source = &trees->source;
    const uint32_t hidden = hidden_party(source, repetition);
    const uint32_t index = party >> (DEPTH - depth);
    if (hidden != NOBODY && index == hidden >> (DEPTH - depth)) {
        memcpy(path_node(trees, depth + 1, hidden, 1),
               source->signature + OPENING_AT(repetition) + depth * SEED_BYTES, SEED_BYTES);
        return;
    }
    lane_word parent[WORDS_FOR_BYTES(SEED_BYTES)];
    lane_word children[DIGEST_WORDS];
    const lane_word position = node_position(repetition, depth, index);
    memcpy(parent,
           depth > 0 ? path_node(trees, depth, party, 0) : source->roots + repetition * SEED_BYTES,
           SEED_BYTES);
    queue_children(children, trees, position, parent, 1);
    xof_queue_flush(&trees->queue);
    memcpy(trees->storage->pairs[depth], children, DIGEST_BYTES);
}

const uint8_t *trees_leaf(struct trees *trees, size_t repetition, uint32_t party) {
    const int same_tree = trees->grown == repetition + 1;
    for (size_t depth = 0; depth < DEPTH; depth++) {
        if (!same_tree || (party ^ trees->leaf) >> (DEPTH - depth) != 0) {
            derive_pair(trees, repetition, depth, party);
        }
    }
    trees->grown = (uint32_t)repetition + 1;
    trees->leaf = party;
    return path_node(trees, DEPTH, party, 0);
}

void trees_open(uint8_t opening[OPENING_BYTES], struct trees *trees, size_t repetition,
                uint32_t party) {
    trees_leaf(trees, repetition, party);
    for (size_t depth = 1; depth <= DEPTH; depth++, opening += SEED_BYTES) {
        memcpy(opening, path_node(trees, depth, party, 1), SEED_BYTES);
    }
}

#endif
