#include "parties.h"

#include TAPES_KERNEL /* for draw_shares() */

static void commit_to_leaves(struct party_batch *batch, struct trees *trees) {
    for (size_t first = 0; first < batch->count; first += XOF_LANES) {
        struct xof_lanes *xof = absorb_run(batch, trees, DOMAIN_COMMITMENT, first);
        xof_queue_output(&trees->queue, xof, batch->digests[first / XOF_LANES], DIGEST_WORDS);
    }
    xof_queue_flush(&trees->queue);
    for (size_t first = 0; first < batch->count; first += XOF_LANES) {
        lanes_to_strided(batch->commitments[first], DIGEST_BYTES, batch->digests[first / XOF_LANES],
                         DIGEST_BYTES, XOF_LANES);
    }
}

void batch_derive(struct party_batch *batch, struct trees *trees, size_t share_bytes, int commit) {
    for (size_t first = 0; first < batch->count; first += XOF_LANES) {
        lanes_from_strided(batch->seeds[first / XOF_LANES], batch->leaves[first], LEAF_STRIDE,
                           LEAF_STRIDE, XOF_LANES);
    }
    if (commit) {
        PROFILE_PHASE("commitments");
        commit_to_leaves(batch, trees);
    }
    PROFILE_PHASE("tapes");
    draw_shares(batch, trees, share_bytes);
}

static void refill(struct party_stream *stream) {
    struct party_batch *batch = &stream->batch;
    PROFILE_PHASE("seed-trees");
    batch->count = stream->taken = 0;
    while (batch->count < HASHES_AT_ONCE && stream->repetition < REPETITIONS) {
        if (stream->party != hidden_party(&stream->trees.source, stream->repetition)) {
            batch_append(batch, &stream->trees, stream->repetition, stream->party);
        }
        if (++stream->party == PARTIES) {
            stream->party = 0;
            stream->repetition++;
        }
    }
    batch_derive(batch, &stream->trees, SHARE_BYTES, stream->commit);
}

unsigned stream_take(struct party_stream *stream, uint32_t most, unsigned *first) {
    if (stream->taken == stream->batch.count) {
        refill(stream);
    }
    const unsigned count = MIN_OF(stream->batch.count - stream->taken, most);
    *first = stream->taken;
    stream->taken += count;
    return count;
}
