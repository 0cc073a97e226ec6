/* The matrix kernel in plain C, one state at a time. lowmc.h describes the interface. */
#ifndef PICNIC_MATRIX_PORTABLE_H
#define PICNIC_MATRIX_PORTABLE_H

#include "lowmc.h"

#if XOF_LANES != 1
#error "MATRIX_KERNEL matrix_portable.h needs XOF_LANES 1"
#endif

#define LOW_BIT_OF_BYTES 0x0101010101010101
/* Multiplying by it moves bit 8t to bit 63 - t. */
#define GATHER_LOW_BITS 0x8040201008040201
#define PORTABLE_TILE 8

ALWAYS_INLINE void multiply_tile(uint8_t *out, size_t rows, const uint64_t *blocks, size_t stride,
                                 const uint8_t *in, size_t in_bytes) {
    uint64_t sums[PORTABLE_TILE] = {0};
    for (size_t column = 0; column < in_bytes; column++, blocks += stride) {
        const uint64_t repeated = in[column] * (uint64_t)LOW_BIT_OF_BYTES;
        UNROLLED
        for (size_t row = 0; row < rows; row++) {
            sums[row] ^= blocks[row] & repeated;
        }
    }
    UNROLLED
    for (size_t row = 0; row < rows; row++) {
        uint64_t parities = sums[row] ^ sums[row] >> 4;
        parities ^= parities >> 2;
        parities ^= parities >> 1;
        out[row] ^= (uint8_t)((parities & LOW_BIT_OF_BYTES) * GATHER_LOW_BITS >> 56);
    }
}

ALWAYS_INLINE void state_multiply_add(uint8_t *out, size_t out_bytes, size_t table,
                                      const uint8_t *in, size_t in_bytes) {
    const size_t rest = out_bytes % PORTABLE_TILE;
    size_t row = 0;
    for (; row < out_bytes - rest; row += PORTABLE_TILE) {
        multiply_tile(out + row, PORTABLE_TILE, &lowmc_blocks[table + row], out_bytes, in,
                      in_bytes);
    }
    multiply_tile(out + row, rest, &lowmc_blocks[table + row], out_bytes, in, in_bytes);
}

#define slice_multiply_add state_multiply_add

ALWAYS_INLINE void slice_from_words(byte_slice out[8], const lane_word words[SLICE_GROUPS]) {
    store64(out, __builtin_bswap64(words[0]));
}

ALWAYS_INLINE void slice_to_words(lane_word words[SLICE_GROUPS], const byte_slice in[8]) {
    words[0] = __builtin_bswap64(load64(in));
}

#endif
