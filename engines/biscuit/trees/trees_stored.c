#include "trees.h"

#ifndef BISCUIT_RAM_BUDGET

/* Nodes of one depth, from any repetitions, that wait to be hashed together. */
struct pending {
    uint64_t positions[HASHES_AT_ONCE];
    const uint8_t *parents[HASHES_AT_ONCE];
    uint8_t *children[HASHES_AT_ONCE];
    unsigned count;
};

static uint8_t *node(const struct trees *trees, size_t repetition, size_t depth, size_t index) {
    const size_t slot = trees->source.roots != NULL ? repetition : repetition % GROWN_TOGETHER;
    return trees->storage[slot].nodes[((size_t)1 << depth) + index];
}

static void hash_pending(struct pending *pending, struct trees *trees) {
    const size_t count = pending->count;
    lane_word children[XOF_QUEUE_LENGTH][DIGEST_WORDS];
    for (size_t idle = count; idle % XOF_LANES != 0; idle++) { /* such lanes repeat the first */
        pending->positions[idle] = pending->positions[0];
        pending->parents[idle] = pending->parents[0];
        pending->children[idle] = pending->children[0];
    }
    for (size_t first = 0; first < count; first += XOF_LANES) {
        lane_word parents[WORDS_FOR_BYTES(SEED_BYTES)];
        lane_word positions;
        UNROLLED
        for (unsigned lane = 0; lane < XOF_LANES; lane++) {
            LANE(positions, lane) = pending->positions[first + lane];
        }
        lanes_from_bytes(parents, pending->parents + first, SEED_BYTES);
        queue_children(children[first / XOF_LANES], trees, positions, parents,
                       (unsigned)MIN_OF(count - first, XOF_LANES));
    }
    xof_queue_flush(&trees->queue);
    for (size_t first = 0; first < count; first += XOF_LANES) {
        lanes_to_bytes(pending->children + first, children[first / XOF_LANES], DIGEST_BYTES);
    }
    pending->count = 0;
}

static void grow_level(struct trees *trees, size_t first, size_t end, size_t depth) {
    const struct tree_source *source = &trees->source;
    const size_t height = DEPTH - depth;
    struct pending pending;
    pending.count = 0;
    for (size_t repetition = first; repetition < end; repetition++) {
        const uint32_t hidden = hidden_party(source, repetition);
        for (size_t index = 0; index << height < PARTIES; index++) {
            if (index == hidden >> height && hidden != NOBODY) {
                memcpy(node(trees, repetition, depth + 1, hidden >> (height - 1) ^ 1),
                       source->signature + OPENING_AT(repetition) + depth * SEED_BYTES, SEED_BYTES);
                continue;
            }
            pending.positions[pending.count] = node_position(repetition, depth, index);
            pending.parents[pending.count] = node(trees, repetition, depth, index);
            pending.children[pending.count] = node(trees, repetition, depth + 1, 2 * index);
            if (++pending.count == HASHES_AT_ONCE) {
                hash_pending(&pending, trees);
            }
        }
    }
    if (pending.count > 0) {
        hash_pending(&pending, trees);
    }
}

static NEVER_INLINE void grow_next_trees(struct trees *trees) {
    const size_t first = trees->grown;
    const size_t end = MIN_OF(first + GROWN_TOGETHER, REPETITIONS);
    PROFILE_PHASE("seed-trees");
    for (size_t repetition = first; trees->source.roots != NULL && repetition < end; repetition++) {
        memcpy(node(trees, repetition, 0, 0), trees->source.roots + repetition * SEED_BYTES,
               SEED_BYTES);
    }
    for (size_t depth = 0; depth < DEPTH; depth++) {
        grow_level(trees, first, end, depth);
    }
    trees->grown = (uint32_t)end;
}

const uint8_t *trees_leaf(struct trees *trees, size_t repetition, uint32_t party) {
    if (repetition >= trees->grown) {
        grow_next_trees(trees);
    }
    return node(trees, repetition, DEPTH, party);
}

void trees_open(uint8_t opening[OPENING_BYTES], struct trees *trees, size_t repetition,
                uint32_t party) {
    for (size_t depth = 1; depth <= DEPTH; depth++, opening += SEED_BYTES) {
        memcpy(opening, node(trees, repetition, depth, party >> (DEPTH - depth) ^ 1), SEED_BYTES);
    }
}

#endif
