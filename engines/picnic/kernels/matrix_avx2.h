/* The matrix kernel for AVX2: a block times 32 bytes is two shuffles, one for each nibble. The
 * secret nibbles select within a register, never in memory. lowmc.h describes the interface. */
#ifndef PICNIC_MATRIX_AVX2_H
#define PICNIC_MATRIX_AVX2_H

#include "matrix_x86.h"

#if XOF_LANES != 4 || !MATRIX_NIBBLE_TABLES
#error "MATRIX_KERNEL matrix_avx2.h needs XOF_LANES 4 and MATRIX_NIBBLE_TABLES 1"
#endif

#define SLICE_TILE 11

#define INTERLEAVE_LOW(a, b) ((byte_slice)_mm256_unpacklo_epi8((__m256i)(a), (__m256i)(b)))
#define INTERLEAVE_HIGH(a, b) ((byte_slice)_mm256_unpackhi_epi8((__m256i)(a), (__m256i)(b)))
#define LOW_NIBBLES 0x0F0F0F0F0F0F0F0F

ALWAYS_INLINE byte_slice look_up(const uint8_t products[16], byte_slice nibbles) {
    const __m256i both = _mm256_broadcastsi128_si256(_mm_load_si128((const void *)products));
    return (byte_slice)_mm256_shuffle_epi8(both, (__m256i)nibbles);
}

ALWAYS_INLINE void multiply_tile(byte_slice *out, size_t rows, size_t first_block, size_t stride,
                                 const byte_slice *in, size_t in_bytes) {
    const uint8_t *products = &lowmc_nibbles[32 * first_block];
    byte_slice sums[SLICE_TILE];
    UNROLLED
    for (size_t row = 0; row < rows; row++) {
        sums[row] = out[row];
    }
    _Pragma("GCC unroll 1") for (size_t column = 0; column < in_bytes; column++) {
        const byte_slice low = in[column] & LOW_NIBBLES;
        const byte_slice high = in[column] >> 4 & LOW_NIBBLES;
        /* A tile of a taller matrix skips through its table, which the processor does not foresee.
         */
        UNROLLED
        for (size_t row = 0; rows < stride && row < rows; row += 2) {
            __builtin_prefetch(&products[32 * (2 * stride + row)]);
        }
        UNROLLED
        for (size_t row = 0; row < rows; row++) {
            sums[row] ^=
                look_up(&products[32 * row], low) ^ look_up(&products[32 * row + 16], high);
        }
        products += 32 * stride;
    }
    UNROLLED
    for (size_t row = 0; row < rows; row++) {
        out[row] = sums[row];
    }
}

#include "matrix_vector.h"

#endif
