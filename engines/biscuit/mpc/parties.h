/* From leaves to commitments and shares, HASHES_AT_ONCE parties at a time. */
#ifndef BISCUIT_PARTIES_H
#define BISCUIT_PARTIES_H

#include "shares.h"
#include "trees.h"

/* Padded so that whole squares are transposed, which is faster than single words. */
#define LEAF_STRIDE ROUND_UP(SEED_BYTES, sizeof(lane_word))

/* What is squeezed from a tape. In a prime field that is enough for nearly every party. */
#if FIELD_IS_BINARY
#define TAPE_BYTES(share_bytes) (share_bytes)
#else
#define REJECTED_BYTES(share_bytes) ((share_bytes) * ((1 << ELEMENT_BITS) - BISCUIT_Q) / BISCUIT_Q)
#define TAPE_BYTES(share_bytes) ((share_bytes) + REJECTED_BYTES(share_bytes) * 5 / 4 + 12)
#endif
#define TAPE_ROOM ROUND_UP(TAPE_BYTES(SHARE_BYTES), sizeof(lane_word))

/* Parties of any repetitions. */
struct party_batch {
    struct share shares[HASHES_AT_ONCE];
    TAPES_SCRATCH
    lane_word seeds[XOF_QUEUE_LENGTH][LEAF_STRIDE / 8]; /* the leaves in lane order */
    lane_word digests[XOF_QUEUE_LENGTH][DIGEST_WORDS];  /* and the commitments */
    uint8_t leaves[HASHES_AT_ONCE][LEAF_STRIDE];
    uint8_t commitments[HASHES_AT_ONCE][DIGEST_BYTES];
    uint32_t positions[HASHES_AT_ONCE];
    unsigned count;
};

static inline void batch_append(struct party_batch *batch, struct trees *trees, size_t repetition,
                                uint32_t party) {
    memcpy(batch->leaves[batch->count], trees_leaf(trees, repetition, party), SEED_BYTES);
    batch->positions[batch->count++] = (uint32_t)repetition | party << 16;
}

/* Starts a hash of each leaf of a run: the XOF_LANES parties of a batch from `first`. */
ALWAYS_INLINE struct xof_lanes *absorb_run(const struct party_batch *batch, struct trees *trees,
                                           enum hash_domain domain, size_t first) {
    lane_word positions;
    UNROLLED
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        LANE(positions, lane) = batch->positions[first + lane];
    }
    return absorb_seeds(trees, domain, positions, 4, batch->seeds[first / XOF_LANES],
                        (unsigned)MIN_OF(batch->count - first, XOF_LANES));
}

/* Draws the first `share_bytes` of each share, and commits if asked to. */
#define batch_derive ENGINE_NAMESPACE(batch_derive)
void batch_derive(struct party_batch *batch, struct trees *trees, size_t share_bytes, int commit);

/* Every party but the hidden ones, in order. Batches run on across repetitions. */
struct party_stream {
    struct party_batch batch;
    struct trees trees;
    uint32_t repetition; /* with `party`, the first that is in no batch yet */
    uint32_t party;
    unsigned taken;
    int commit;
};

static inline void stream_seek(struct party_stream *stream, size_t repetition, int commit) {
    stream->repetition = (uint32_t)repetition;
    stream->party = stream->taken = stream->batch.count = 0;
    stream->commit = commit;
}

/* Takes between one and `most` parties, returns how many, and gives the first one's place. */
#define stream_take ENGINE_NAMESPACE(stream_take)
unsigned stream_take(struct party_stream *stream, uint32_t most, unsigned *first);

#endif
