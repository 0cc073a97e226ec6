#include "common.h"

#if PICNIC_SCHEME != 1

#include "kkw_hashes.h"

#include "challenge.h"
#include "hashing.h"

ALWAYS_INLINE struct xof_lanes *start_hash(struct kkw_hasher *hasher) {
    return xof_queue_start(&hasher->queue, hasher->active);
}

/* How the inputs of seed trees, tapes and commitments end. */
ALWAYS_INLINE void absorb_address(struct xof_lanes *xof, const struct kkw_hasher *hasher,
                                  lane_word index) {
    xof_lanes_absorb_shared(xof, hasher->salt, SALT_BYTES);
    xof_lanes_absorb_word(xof, (hasher->instance & 0xFFFF) | (index & 0xFFFF) << 16, 4);
}

void kkw_child_seeds(struct kkw_hasher *restrict hasher, lane_word *restrict children,
                     const lane_word *restrict seed, const lane_word *restrict node) {
    struct xof_lanes *xof = start_hash(hasher);
    xof_lanes_absorb_u8(xof, PREFIX_SEED_TREE);
    xof_lanes_absorb(xof, seed, SEED_BYTES);
    absorb_address(xof, hasher, *node);
    xof_queue_output(&hasher->queue, xof, children, (size_t)2 * SEED_WORDS);
}

void kkw_expand_tape(struct kkw_hasher *restrict hasher, struct kkw_tape *restrict tape,
                     const lane_word *restrict seed, const lane_word *restrict party) {
    struct xof_lanes *xof = start_hash(hasher);
    xof_lanes_absorb(xof, seed, SEED_BYTES);
    absorb_address(xof, hasher, *party);
    tape->word[PICNIC_WORDS(TAPE_BITS)] = lanes_broadcast(0);
    xof_queue_output_swapped(&hasher->queue, xof, tape->word, PICNIC_WORDS(TAPE_BITS));
}

/* Without the prefix this is the input of the party's tape, as the official format has it. It is
 * hashed again all the same, since a repaired scheme would have to. */
ALWAYS_INLINE struct xof_lanes *commitment_start(struct kkw_hasher *hasher, const lane_word *seed) {
    struct xof_lanes *xof = start_hash(hasher);
#if PICNIC_SEPARATED
    xof_lanes_absorb_u8(xof, PREFIX_COMMITMENT);
#endif
    xof_lanes_absorb(xof, seed, SEED_BYTES);
    return xof;
}

void kkw_commit(struct kkw_hasher *restrict hasher, lane_word *restrict commitment,
                const lane_word *restrict seed, const lane_word *restrict party) {
    struct xof_lanes *xof = commitment_start(hasher, seed);
    absorb_address(xof, hasher, *party);
    xof_queue_output(&hasher->queue, xof, commitment, DIGEST_WORDS);
}

void kkw_commit_last(struct kkw_hasher *restrict hasher, lane_word *restrict commitment,
                     const lane_word *restrict seed, const lane_word *restrict aux) {
    struct xof_lanes *xof = commitment_start(hasher, seed);
    hash_absorb_bits(xof, aux, AUX_BITS);
    absorb_address(xof, hasher, lanes_broadcast(LAST_PARTY));
    xof_queue_output(&hasher->queue, xof, commitment, DIGEST_WORDS);
}

void kkw_merkle_parent(struct kkw_hasher *hasher, lane_word *digest, const lane_word *children,
                       const lane_word *node, bool lone_leaf) {
    struct xof_lanes *xof = start_hash(hasher);
    xof_lanes_absorb_u8(xof, PREFIX_MERKLE_TREE);
    xof_lanes_absorb(xof, children, DIGEST_BYTES);
    if (!lone_leaf) {
        xof_lanes_absorb(xof, children + DIGEST_WORDS, DIGEST_BYTES);
    }
    xof_lanes_absorb_shared(xof, hasher->salt, SALT_BYTES);
    xof_lanes_absorb_u16(xof, *node);
    xof_queue_output(&hasher->queue, xof, digest, DIGEST_WORDS);
}

#endif
