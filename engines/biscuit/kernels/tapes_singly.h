/* With one lane, a tape is squeezed straight into its share, and no further than that needs. */
#ifndef BISCUIT_TAPES_SINGLY_H
#define BISCUIT_TAPES_SINGLY_H

#include "parties.h"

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

#endif
