/* Bit strings into the lane sponges. */
#ifndef PICNIC_HASHING_H
#define PICNIC_HASHING_H

#include "bitstring.h"
#include "xof_lanes.h"

/* A bit string whose padding is zero, where the sponge's offset need not be a constant. */
ALWAYS_INLINE void hash_stream_bits(struct xof_lanes *restrict xof, const lane_word *restrict in,
                                    size_t bits) {
    const size_t whole = PICNIC_WORDS(bits) - 1;
    xof_lanes_absorb_swapped(xof, in, whole);
    xof_lanes_absorb_word(xof, lanes_swap_bytes(in[whole]),
                          (unsigned)(PICNIC_BYTES(bits) - 8 * whole));
}

/* The same where the offset is a constant, so that a short string unrolls into plain stores. */
ALWAYS_INLINE void hash_absorb_bits(struct xof_lanes *xof, const lane_word *in, size_t bits) {
    if (PICNIC_WORDS(bits) > XOF_UNROLLED_WORDS) {
        hash_stream_bits(xof, in, bits);
        return;
    }
    UNROLLED
    for (size_t index = 0; index < PICNIC_WORDS(bits); index++) {
        xof_lanes_absorb_word(xof, lanes_swap_bytes(in[index]),
                              (unsigned)MIN_OF(PICNIC_BYTES(bits) - 8 * index, 8));
    }
}

#endif
