#include "common.h"

#if PICNIC_SCHEME != 1

#include "kkw_hashes.h"

#include "challenge.h"
#include "hashing.h"

/* How the inputs of seed trees, tapes and commitments end. */
ALWAYS_INLINE void absorb_address(struct kkw_hasher *hasher, lane_word index) {
    xof_lanes_absorb_shared(&hasher->xof, hasher->salt, SALT_BYTES);
    xof_lanes_absorb_word(&hasher->xof, (hasher->instance & 0xFFFF) | (index & 0xFFFF) << 16, 4);
}

void kkw_child_seeds(struct kkw_hasher *restrict hasher, lane_word *restrict children,
                     const lane_word *restrict seed, const lane_word *restrict node) {
    xof_lanes_init(&hasher->xof, hasher->active);
    xof_lanes_absorb_u8(&hasher->xof, PREFIX_SEED_TREE);
    xof_lanes_absorb(&hasher->xof, seed, SEED_BYTES);
    absorb_address(hasher, *node);
    hash_output(&hasher->xof, children, (size_t)2 * SEED_WORDS);
}

void kkw_expand_tape(struct kkw_hasher *restrict hasher, struct kkw_tape *restrict tape,
                     const lane_word *restrict seed, const lane_word *restrict party) {
    xof_lanes_init(&hasher->xof, hasher->active);
    xof_lanes_absorb(&hasher->xof, seed, SEED_BYTES);
    absorb_address(hasher, *party);
    hash_output_bits(&hasher->xof, tape->word, TAPE_BITS);
    const lane_word last = lanes_equal(*party, LAST_PARTY);
    if (lanes_or(last) != 0) {
        mpc_drop_products(tape, &last);
    }
}

/* Without the prefix this is the input of the party's tape, as the official format has it. It is
 * hashed again all the same, since a repaired scheme would have to. */
ALWAYS_INLINE void commitment_start(struct kkw_hasher *hasher, const lane_word *seed) {
    xof_lanes_init(&hasher->xof, hasher->active);
#if PICNIC_SEPARATED
    xof_lanes_absorb_u8(&hasher->xof, PREFIX_COMMITMENT);
#endif
    xof_lanes_absorb(&hasher->xof, seed, SEED_BYTES);
}

void kkw_commit(struct kkw_hasher *restrict hasher, lane_word *restrict commitment,
                const lane_word *restrict seed, const lane_word *restrict party) {
    commitment_start(hasher, seed);
    absorb_address(hasher, *party);
    hash_output(&hasher->xof, commitment, DIGEST_WORDS);
}

void kkw_commit_last(struct kkw_hasher *restrict hasher, lane_word *restrict commitment,
                     const lane_word *restrict seed, const lane_word *restrict aux) {
    commitment_start(hasher, seed);
    hash_absorb_bits(&hasher->xof, aux, AUX_BITS);
    absorb_address(hasher, lanes_broadcast(LAST_PARTY));
    hash_output(&hasher->xof, commitment, DIGEST_WORDS);
}

void kkw_merkle_parent(struct kkw_hasher *hasher, lane_word *digest, const lane_word *children,
                       const lane_word *node, bool lone_leaf) {
    xof_lanes_init(&hasher->xof, hasher->active);
    xof_lanes_absorb_u8(&hasher->xof, PREFIX_MERKLE_TREE);
    xof_lanes_absorb(&hasher->xof, children, DIGEST_BYTES);
    if (!lone_leaf) {
        xof_lanes_absorb(&hasher->xof, children + DIGEST_WORDS, DIGEST_BYTES);
    }
    xof_lanes_absorb_shared(&hasher->xof, hasher->salt, SALT_BYTES);
    xof_lanes_absorb_u16(&hasher->xof, *node);
    hash_output(&hasher->xof, digest, DIGEST_WORDS);
}

void kkw_views_start(struct xof_lanes *restrict views, const lane_word *restrict masked_key,
                     unsigned active) {
    xof_lanes_init(views, active);
    hash_absorb_bits(views, masked_key, LOWMC_BITS);
}

void kkw_views_add(struct xof_lanes *restrict views,
                   const struct kkw_broadcast *restrict broadcast) {
    hash_stream_bits(views, broadcast->word, BROADCAST_BITS);
}

#endif
