/* The repetitions' seed trees, under either memory strategy:
 *
 * - stored: whole trees are grown several at a time, level by level, with every lane busy;
 * - walked (BISCUIT_RAM_BUDGET defined): only the path to the latest leaf exists. */
#ifndef BISCUIT_TREES_H
#define BISCUIT_TREES_H

#include "params.h"
#include "xof_queue.h"

#define NOBODY UINT32_MAX
#define HASHES_AT_ONCE ((size_t)XOF_LANES * XOF_QUEUE_LENGTH)
#define DIGEST_WORDS WORDS_FOR_BYTES(DIGEST_BYTES)

/* What the trees grow from: a signer's roots, or the openings in a signature. */
struct tree_source {
    const uint8_t *signature; /* a signer's holds only the salt so far */
    const uint8_t *roots;     /* NULL when verifying */
    const uint16_t *hidden;   /* NULL when signing */
};

static inline uint32_t hidden_party(const struct tree_source *source, size_t repetition) {
    return source->hidden != NULL ? source->hidden[repetition] : NOBODY;
}

/* What is hashed with a node, as six bytes. */
ALWAYS_INLINE uint64_t node_position(size_t repetition, size_t depth, size_t index) {
    return repetition | depth << 16 | (uint64_t)index << 32;
}

#ifdef BISCUIT_RAM_BUDGET

struct tree {
    uint8_t pairs[DEPTH][2][SEED_BYTES]; /* at each depth, the path's node and its sibling */
};
#define SIGNER_TREES 1
#define VERIFIER_TREES 1

#else

struct tree {
    uint8_t nodes[(1 << DEPTH) + ROUND_UP(PARTIES, 2)][SEED_BYTES]; /* (d, j) is 2^d + j */
};
#define SIGNER_TREES REPETITIONS
/* Only the top levels need more trees to fill a queue, and they matter only in small trees. */
#define GROWN_TOGETHER (PARTIES > 64 ? XOF_LANES : HASHES_AT_ONCE)
#define VERIFIER_TREES MIN_OF(GROWN_TOGETHER, REPETITIONS)

#endif

struct trees {
    struct xof_queue queue; /* for the leaves' hashes too, and empty between uses */
    struct tree_source source;
    struct tree *storage; /* SIGNER_TREES or VERIFIER_TREES of them, which may start undefined */
    uint32_t grown;       /* stored: the repetitions grown; walked: the path's, plus one */
    uint32_t leaf;        /* walked: where the path ends */
};

static inline void trees_start(struct trees *trees, struct tree_source source,
                               struct tree *storage) {
    xof_queue_init(&trees->queue);
    trees->source = source;
    trees->storage = storage;
    trees->grown = trees->leaf = 0;
}

/* Starts the hash of a node or a leaf with all its input. A position has up to six bytes. */
ALWAYS_INLINE struct xof_lanes *absorb_seeds(struct trees *trees, enum hash_domain domain,
                                             lane_word positions, unsigned position_bytes,
                                             const lane_word *seeds, unsigned active) {
    struct xof_lanes *xof = xof_queue_start(&trees->queue, active);
    xof_lanes_absorb_u8(xof, (uint8_t)domain);
    xof_lanes_absorb_shared(xof, trees->source.signature + SALT_AT, DIGEST_BYTES);
    xof_lanes_absorb_word(xof, positions, position_bytes);
    xof_lanes_absorb(xof, seeds, SEED_BYTES);
    return xof;
}

/* Queues each lane's two children, end to end. */
ALWAYS_INLINE void queue_children(lane_word children[DIGEST_WORDS], struct trees *trees,
                                  lane_word positions, const lane_word *parents, unsigned active) {
    struct xof_lanes *xof = absorb_seeds(trees, DOMAIN_TREE, positions, 6, parents, active);
    xof_queue_output(&trees->queue, xof, children, DIGEST_WORDS);
}

/* Valid until the next call. A verifier asks in ascending order, and never for a hidden leaf. */
#define trees_leaf ENGINE_NAMESPACE(trees_leaf)
const uint8_t *trees_leaf(struct trees *trees, size_t repetition, uint32_t party);

/* For a signer: the siblings of the party's ancestors, top first. */
#define trees_open ENGINE_NAMESPACE(trees_open)
void trees_open(uint8_t opening[OPENING_BYTES], struct trees *trees, size_t repetition,
                uint32_t party);

#endif
