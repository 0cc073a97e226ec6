#include "parties.h"

/* A run is the XOF_LANES parties of a batch from `first`. */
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

#if XOF_LANES == 1

static void draw_shares(struct party_batch *batch, struct trees *trees, size_t length) {
    struct xof *xof = &absorb_run(batch, trees, DOMAIN_TAPE, 0)->one;
#if SHARES_INTERLEAVED
    xof_output_interleaved(xof, (uint8_t *)batch->shares, WORDS_FOR_BYTES(length));
#elif FIELD_IS_BINARY
    xof_output(xof, (uint8_t *)batch->shares, WORDS_FOR_BYTES(length));
#else
    xof_finish(xof);
    draw(batch->shares[0].drawn, xof, length / ELEMENT_BYTES);
#endif
}

#else

#if FIELD_IS_BINARY

static void read_tapes(struct party_batch *batch, struct trees *trees, size_t first,
                       size_t length) {
    (void)trees;
    (void)length;
    lanes_to_strided((uint8_t *)&batch->shares[first], sizeof(struct share),
                     batch->tapes[first / XOF_LANES], sizeof(struct share), XOF_LANES);
}

#else

/* For the rare party that rejects too many candidates. */
static NEVER_INLINE void draw_alone(struct party_batch *batch, const struct trees *trees,
                                    size_t party, size_t count) {
    struct xof xof;
    xof_init(&xof);
    xof_absorb_u8(&xof, DOMAIN_TAPE);
    xof_absorb(&xof, trees->source.signature + SALT_AT, DIGEST_BYTES);
    xof_absorb_word(&xof, batch->positions[party], 4);
    xof_absorb(&xof, batch->leaves[party], SEED_BYTES);
    xof_finish(&xof);
    draw(batch->shares[party].drawn, &xof, count);
}

static void read_tapes(struct party_batch *batch, struct trees *trees, size_t first,
                       size_t length) {
    lanes_to_strided((uint8_t *)batch->candidates, TAPE_ROOM, batch->tapes[first / XOF_LANES],
                     TAPE_ROOM, XOF_LANES);
    for (size_t party = first; party < MIN_OF(first + XOF_LANES, batch->count); party++) {
        element *drawn = batch->candidates[party - first];
        if (keep_residues(drawn, TAPE_BYTES(length) / ELEMENT_BYTES) >= length / ELEMENT_BYTES) {
            share_copy(&batch->shares[party], drawn);
        } else {
            draw_alone(batch, trees, party, length / ELEMENT_BYTES);
        }
    }
}

#endif

static void draw_shares(struct party_batch *batch, struct trees *trees, size_t length) {
    for (size_t first = 0; first < batch->count; first += XOF_LANES) {
        struct xof_lanes *xof = absorb_run(batch, trees, DOMAIN_TAPE, first);
        xof_queue_output(&trees->queue, xof, batch->tapes[first / XOF_LANES],
                         WORDS_FOR_BYTES(TAPE_BYTES(length)));
    }
    xof_queue_flush(&trees->queue);
    for (size_t first = 0; first < batch->count; first += XOF_LANES) {
        read_tapes(batch, trees, first, length);
    }
}

#endif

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
