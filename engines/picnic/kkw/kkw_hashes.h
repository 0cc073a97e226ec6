/* Each hash of Picnic2 and Picnic3, on a group of lanes (specification, sections 7.1 and 7.3). */
#ifndef PICNIC_KKW_HASHES_H
#define PICNIC_KKW_HASHES_H

#include "kkw_mpc.h"
#include "xof_groups.h"
#include "xof_queue.h"

/* What the hashes of a group share. The output of each may wait for kkw_flush. */
struct kkw_hasher {
    struct xof_queue queue;
    lane_word instance; /* 0 for the seed tree over the instances */
    const uint8_t *salt;
    unsigned active; /* the lanes that carry work in the next hash, for the profile's count */
};

static inline void kkw_hasher_init(struct kkw_hasher *hasher, const uint8_t salt[SALT_BYTES]) {
    xof_queue_init(&hasher->queue);
    hasher->salt = salt;
}

/* Does nothing where there is one lane. */
static inline void kkw_flush(struct kkw_hasher *hasher) {
    xof_queue_flush(&hasher->queue);
}

/* The seeds of both children of `node`, left then right. */
#define kkw_child_seeds ENGINE_NAMESPACE(kkw_child_seeds)
void kkw_child_seeds(struct kkw_hasher *restrict hasher, lane_word *restrict children,
                     const lane_word *restrict seed, const lane_word *restrict node);

/* The padding is arbitrary. The last party's tape has yet to go through mpc_drop_products. */
#define kkw_expand_tape ENGINE_NAMESPACE(kkw_expand_tape)
void kkw_expand_tape(struct kkw_hasher *restrict hasher, struct kkw_tape *restrict tape,
                     const lane_word *restrict seed, const lane_word *restrict party);

/* The commitment of any party but the last. */
#define kkw_commit ENGINE_NAMESPACE(kkw_commit)
void kkw_commit(struct kkw_hasher *restrict hasher, lane_word *restrict commitment,
                const lane_word *restrict seed, const lane_word *restrict party);

#define kkw_commit_last ENGINE_NAMESPACE(kkw_commit_last)
void kkw_commit_last(struct kkw_hasher *restrict hasher, lane_word *restrict commitment,
                     const lane_word *restrict seed, const lane_word *restrict aux);

/* `children` holds two digests, of which a node with a lone leaf takes only the first. */
#define kkw_merkle_parent ENGINE_NAMESPACE(kkw_merkle_parent)
void kkw_merkle_parent(struct kkw_hasher *hasher, lane_word *digest, const lane_word *children,
                       const lane_word *node, bool lone_leaf);

/* An instance has two digests: of its parties' commitments, which are absorbed as they are, and of
 * its views, which is the masked key followed by each party's broadcast. Each array has an entry
 * for every group of the sponge. */

ALWAYS_INLINE void kkw_views_start(struct xof_groups *views, const struct kkw_record *records) {
    xof_groups_absorb_swapped(views, records->masked_key, sizeof *records, BLOCK_BYTES);
}

ALWAYS_INLINE void kkw_views_add(struct xof_groups *views, const struct kkw_broadcast *broadcasts) {
    xof_groups_absorb_swapped(views, broadcasts->word, sizeof *broadcasts, BROADCAST_BYTES);
}

#endif
