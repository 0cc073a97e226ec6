/* A batch's tapes are squeezed together, to one length, and then dealt out to the shares. */
#ifndef BISCUIT_TAPES_IN_LANES_H
#define BISCUIT_TAPES_IN_LANES_H

#include "parties.h"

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
