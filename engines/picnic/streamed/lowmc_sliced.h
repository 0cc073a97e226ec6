/* The linear part of LowMC on 32 states at once, for a 32-bit processor. Slice i holds bit i of
 * every state, the first state's in its top bit. As in lowmc.h, the caller supplies the AND gates'
 * results, and a run leaves out the plaintext and the round constants. */
#ifndef PICNIC_LOWMC_SLICED_H
#define PICNIC_LOWMC_SLICED_H

#include "lowmc.h"

typedef uint32_t bit_slice;

#define SLICED_STATES 32
/* Strings of `bits` bits are transposed in whole squares. */
#define SLICES_FOR(bits) ROUND_UP((size_t)(bits), SLICED_STATES)

struct sliced_run {
    bit_slice key[SLICES_FOR(LOWMC_BITS)];
    bit_slice state[SLICES_FOR(LOWMC_BITS)]; /* after the last round, the output */
    bit_slice spare[SLICES_FOR(LOWMC_REDUCED ? LAYER_BITS : LOWMC_BITS)];
    bit_slice sums[2][16]; /* of each choice among four slices */
};

ALWAYS_INLINE bit_slice slice_of_state(unsigned state) {
    return (bit_slice)1 << (SLICED_STATES - 1 - state);
}

/* All ones if that bit of a public bit string is set. */
ALWAYS_INLINE bit_slice slice_of_bit(const uint64_t *string, size_t bit) {
    return -((bit_slice)(string[bit / 64] >> (~bit & 32)) >> (~bit & 31) & 1);
}

/* Bit strings become slices by being added, one for each state, to cleared squares, which are then
 * transposed. The way back is the reverse. */

#define squares_add_string ENGINE_NAMESPACE(squares_add_string)
void squares_add_string(bit_slice *squares, unsigned state, const lane_word *string, size_t bits);

#define squares_get_string ENGINE_NAMESPACE(squares_get_string)
void squares_get_string(lane_word *string, const bit_slice *squares, unsigned state, size_t bits);

#define squares_transpose ENGINE_NAMESPACE(squares_transpose)
void squares_transpose(bit_slice *squares, size_t bits);

/* Starts from `key`. */
#define sliced_start ENGINE_NAMESPACE(sliced_start)
void sliced_start(struct sliced_run *run);

/* The S-boxes' inputs, which last until the round ends. Rounds count from 0. */
#define sliced_read ENGINE_NAMESPACE(sliced_read)
const bit_slice *sliced_read(struct sliced_run *run, size_t round);

/* Ends the round. Reads 8 * LAYER_BYTES slices, of which those beyond the layer are arbitrary. */
#define sliced_advance ENGINE_NAMESPACE(sliced_advance)
void sliced_advance(struct sliced_run *run, size_t round, const bit_slice *gates);

#endif
