/* The broadcasts of picnic2_mpc.c, on slices. */
#include "common.h"

#if PICNIC_SCHEME == 2

#include "picnic2_sliced.h"

/* `tape` has a fresh mask and a product for each gate. `out` may lie three or more before it. */
static void broadcast_round(bit_slice *out, bit_slice *restrict fresh_masks, const bit_slice *tape,
                            const bit_slice *restrict masks, const struct operands *masked) {
    _Pragma("GCC unroll 1") for (size_t bit = 0; bit < (size_t)LAYER_BITS; bit += 3) {
        /* The gates' left operands are a, b and c, which is the reverse of the masks' order. */
        const bit_slice a = slice_of_bit(masked->left, bit);
        const bit_slice b = slice_of_bit(masked->left, bit + 1);
        const bit_slice c = slice_of_bit(masked->left, bit + 2);
        const bit_slice cross[3] = {(a & masks[bit + 1]) ^ (b & masks[bit + 2]),
                                    (b & masks[bit]) ^ (c & masks[bit + 1]),
                                    (c & masks[bit + 2]) ^ (a & masks[bit])};
        UNROLLED
        for (size_t gate = 0; gate < 3; gate++, tape += 2) {
            fresh_masks[bit + gate] = tape[0];
            out[bit + gate] = cross[gate] ^ tape[0] ^ tape[1];
        }
    }
}

static void run_square(struct sliced_parties *parties, bit_slice *slices,
                       const struct kkw_record *record) {
    struct sliced_run *run = &parties->run;
    squares_transpose(slices, TAPE_BITS);
    memcpy(run->key, slices, sizeof run->key);
    sliced_start(run);
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        broadcast_round(slices + round * LAYER_BITS, parties->fresh_masks,
                        slices + LOWMC_BITS + 2 * round * LAYER_BITS, sliced_read(run, round),
                        &record->masked[round]);
        sliced_advance(run, round, parties->fresh_masks);
    }
    memset(slices + (size_t)GATE_COUNT, 0,
           (SLICES_FOR(BROADCAST_BITS) - (size_t)GATE_COUNT) * sizeof *slices);
    memcpy(slices + (size_t)GATE_COUNT, run->state, LOWMC_BITS * sizeof *slices);
    squares_transpose(slices, BROADCAST_BITS);
}

void sliced_parties_run(struct sliced_parties *parties, const struct kkw_record *record) {
    memset(parties->fresh_masks, 0, sizeof parties->fresh_masks);
    for (size_t first = 0; first < PICNIC_PARTIES; first += SLICED_STATES) {
        run_square(parties, parties->squares[first / SLICED_STATES], record);
    }
}

#endif
