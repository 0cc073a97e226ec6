/* What the two x86 matrix kernels share. Included after defining INTERLEAVE_LOW and INTERLEAVE_HIGH
 * (byte unpacking), SLICE_TILE and multiply_tile. */
#ifndef PICNIC_MATRIX_X86_H
#define PICNIC_MATRIX_X86_H

/* Within 16 bytes, a byte's place has four bits, and its vector's index three. This moves the place
 * up by one bit: `bit` of the index enters at the bottom, and the top bit leaves into the index. */
ALWAYS_INLINE void interleave(byte_slice vectors[8], unsigned bit) {
    UNROLLED
    for (unsigned low = 0; low < 8; low++) {
        if ((low & bit) == 0) {
            const byte_slice first = vectors[low];
            vectors[low] = INTERLEAVE_LOW(first, vectors[low | bit]);
            vectors[low | bit] = INTERLEAVE_HIGH(first, vectors[low | bit]);
        }
    }
}

/* The vector in which four interleavings leave byte `index` of a bit string's word. */
ALWAYS_INLINE unsigned vector_of_byte(unsigned index) {
    const unsigned place = 7 - index;
    return (place & 1) | (place >> 1 & 2) | (place << 1 & 4);
}

ALWAYS_INLINE void slice_from_words(byte_slice out[8], const lane_word words[SLICE_GROUPS]) {
    byte_slice vectors[8];
    UNROLLED
    for (unsigned group = 0; group < 8; group++) {
        vectors[group] = words[group];
    }
    interleave(vectors, 1);
    interleave(vectors, 2);
    interleave(vectors, 4);
    interleave(vectors, 1);
    UNROLLED
    for (unsigned index = 0; index < 8; index++) {
        out[index] = vectors[vector_of_byte(index)];
    }
}

ALWAYS_INLINE void slice_to_words(lane_word words[SLICE_GROUPS], const byte_slice in[8]) {
    byte_slice vectors[8];
    UNROLLED
    for (unsigned index = 0; index < 8; index++) {
        vectors[vector_of_byte(index)] = in[index];
    }
    interleave(vectors, 2);
    interleave(vectors, 4);
    interleave(vectors, 1);
    UNROLLED
    for (unsigned group = 0; group < 8; group++) {
        words[group] = vectors[(group << 1 & 6) | group >> 2];
    }
}

/* The output is cut into the fewest tiles whose sums stay in registers, of nearly equal size. */
ALWAYS_INLINE void slice_multiply_add(byte_slice *out, size_t out_bytes, size_t table,
                                      const byte_slice *in, size_t in_bytes) {
    const size_t tile = CEIL_DIV(out_bytes, CEIL_DIV(out_bytes, SLICE_TILE));
    size_t row = 0;
    for (; row + tile <= out_bytes; row += tile) {
        multiply_tile(out + row, tile, table + row, out_bytes, in, in_bytes);
    }
    if (row < out_bytes) {
        multiply_tile(out + row, out_bytes % tile, table + row, out_bytes, in, in_bytes);
    }
}

#define STATE_TILE 32

/* One parity for each byte, as four bytes of a product. */
ALWAYS_INLINE uint64_t row_parities(__m256i sum) {
    const __m256i reverse = _mm256_set_epi64x(0x08090A0B0C0D0E0F, 0x0001020304050607,
                                              0x08090A0B0C0D0E0F, 0x0001020304050607);
    sum = _mm256_xor_si256(sum, _mm256_slli_epi64(sum, 4));
    sum = _mm256_xor_si256(sum, _mm256_slli_epi64(sum, 2));
    sum = _mm256_xor_si256(sum, _mm256_add_epi64(sum, sum));
    return (uint32_t)_mm256_movemask_epi8(_mm256_shuffle_epi8(sum, reverse));
}

ALWAYS_INLINE void state_multiply_tile(uint8_t *out, size_t rows, const uint64_t *blocks,
                                       size_t stride, const uint8_t *in, size_t in_bytes) {
    __m256i sums[STATE_TILE / 4];
    UNROLLED
    for (size_t index = 0; index < STATE_TILE / 4; index++) {
        sums[index] = _mm256_setzero_si256();
    }
    _Pragma("GCC unroll 4") for (size_t column = 0; column < in_bytes; column++) {
        const __m256i repeated = _mm256_set1_epi8((char)in[column]);
        UNROLLED
        for (size_t index = 0; index < CEIL_DIV(rows, 4); index++) {
            const __m256i four = _mm256_loadu_si256((const void *)&blocks[4 * index]);
            sums[index] = _mm256_xor_si256(sums[index], _mm256_and_si256(four, repeated));
        }
        blocks += stride;
    }
    UNROLLED
    for (size_t row = 0; row < rows; row += 8) {
        uint64_t word = row_parities(sums[row / 4]);
        if (row + 4 < rows) {
            word |= row_parities(sums[row / 4 + 1]) << 32;
        }
        store64(out + row, load64(out + row) ^ (word & first_bytes_mask(MIN_OF(rows - row, 8))));
    }
}

ALWAYS_INLINE void state_multiply_add(uint8_t *out, size_t out_bytes, size_t table,
                                      const uint8_t *in, size_t in_bytes) {
    size_t row = 0;
    for (; row + STATE_TILE <= out_bytes; row += STATE_TILE) {
        state_multiply_tile(out + row, STATE_TILE, &lowmc_blocks[table + row], out_bytes, in,
                            in_bytes);
    }
    if (row < out_bytes) {
        state_multiply_tile(out + row, out_bytes % STATE_TILE, &lowmc_blocks[table + row],
                            out_bytes, in, in_bytes);
    }
}

#endif
