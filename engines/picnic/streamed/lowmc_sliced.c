/* Products by the method of the four Russians: each nibble of a matrix's row picks one of the 16
 * sums of four slices. Only the matrix, which is public, forms an address. */
#include "lowmc_sliced.h"

#if !MATRIX_DIAGONALS
#error "lowmc_sliced.c needs MATRIX_DIAGONALS 1"
#endif

#define EACH_BYTE 0x01010101U

/* One step of a transposition: exchanges the lower half of each field of `first` with the upper
 * half of that of `second`. */
ALWAYS_INLINE void exchange(uint32_t *first, uint32_t *second, unsigned half_bits) {
    const uint32_t lower_halves = UINT32_MAX / ((1U << half_bits) + 1);
    const uint32_t change = (*first ^ *second >> half_bits) & lower_halves;
    *first ^= change;
    *second ^= change << half_bits;
}

/* Transposes squares of `count` words by `count` cells. Cells count from the top of a word. */
ALWAYS_INLINE void transpose(uint32_t *words, unsigned count, unsigned cell_bits) {
    UNROLLED
    for (unsigned distance = 1; distance < count; distance *= 2) {
        UNROLLED
        for (unsigned index = 0; index < count; index++) {
            if ((index & distance) == 0) {
                exchange(&words[index], &words[index + distance], distance * cell_bits);
            }
        }
    }
}

/* The same for words that lie `cell_bits` apart in memory, and fit the registers. */
ALWAYS_INLINE void transpose_spaced(uint32_t *first, unsigned count, unsigned cell_bits) {
    uint32_t words[8];
    UNROLLED
    for (size_t index = 0; index < count; index++) {
        words[index] = first[index * cell_bits];
    }
    transpose(words, count, cell_bits);
    UNROLLED
    for (size_t index = 0; index < count; index++) {
        first[index * cell_bits] = words[index];
    }
}

void squares_transpose(bit_slice *squares, size_t bits) {
    for (bit_slice *square = squares; square < squares + bits; square += SLICED_STATES) {
        _Pragma("GCC unroll 1") for (size_t index = 0; index < SLICED_STATES; index += 8) {
            transpose_spaced(square + index, 8, 1);
        }
        _Pragma("GCC unroll 1") for (size_t index = 0; index < 8; index++) {
            transpose_spaced(square + index, 4, 8);
        }
    }
}

void squares_add_string(bit_slice *squares, unsigned state, const lane_word *string, size_t bits) {
    for (size_t bit = 0; bit < bits; bit += 64, string++) {
        squares[bit + state] ^= (bit_slice)(*string >> 32);
        if (bit + 32 < bits) {
            squares[bit + 32 + state] ^= (bit_slice)*string;
        }
    }
}

void squares_get_string(lane_word *string, const bit_slice *squares, unsigned state, size_t bits) {
    for (size_t bit = 0; bit < bits; bit += 64) {
        const bit_slice second_half = bit + 32 < bits ? squares[bit + 32 + state] : 0;
        *string++ = (lane_word)squares[bit + state] << 32 | second_half;
    }
}

ALWAYS_INLINE uint32_t rotate_bytes_right(uint32_t word, unsigned count) {
    const uint32_t staying = (0xFFU >> count) * EACH_BYTE;
    return (word >> count & staying) | (word << (8 - count) & ~staying);
}

/* Adds the products of `count` blocks. Byte j of `diagonals[k]` is diagonal k of block j. */
ALWAYS_INLINE void add_products(bit_slice *restrict out, size_t count, const uint32_t diagonals[8],
                                const bit_slice *restrict high, const bit_slice *restrict low) {
    uint32_t rows[8];
    UNROLLED
    for (size_t index = 0; index < 8; index++) {
        rows[index] = diagonals[-index % 8];
    }
    /* This leaves each row rotated, so that it starts on the main diagonal. */
    transpose(rows, 8, 1);
    UNROLLED
    for (unsigned row = 0; row < 8; row++) {
        const uint32_t entries = rotate_bytes_right(rows[row], row);
        UNROLLED
        for (size_t block = 0; block < count; block++) {
            uint32_t first = entries >> (8 * block + 4) & 15;
            uint32_t second = entries >> (8 * block) & 15;
            /* Or GCC would work far ahead, spill, and part the three loads, which overlap. */
            __asm__ volatile("" : "+r"(first), "+r"(second) : : "memory");
            out[8 * block + row] ^= high[first] ^ low[second];
        }
    }
}

static NEVER_INLINE void add_quad(bit_slice *restrict out, const uint64_t *quad,
                                  const bit_slice *restrict high, const bit_slice *restrict low) {
    uint32_t diagonals[8];
    UNROLLED
    for (size_t index = 0; index < 8; index++) {
        diagonals[index] = load32((const uint8_t *)quad + 4 * index);
    }
    add_products(out, 4, diagonals, high, low);
}

static NEVER_INLINE void add_single(bit_slice *restrict out, const uint64_t *block,
                                    const bit_slice *restrict high, const bit_slice *restrict low) {
    uint32_t diagonals[8];
    UNROLLED
    for (unsigned index = 0; index < 8; index++) {
        diagonals[index] = ((const uint8_t *)block)[index] * 0x101U >> index % 4 & 0xFF;
    }
    add_products(out, 1, diagonals, high, low);
}

/* The top bit of a sum's index stands for the first slice. Gray's order costs one XOR for each. */
ALWAYS_INLINE void tabulate(bit_slice *restrict sums, const bit_slice *restrict slices) {
    bit_slice sum = sums[0] = 0;
    UNROLLED
    for (unsigned step = 1; step < 16; step++) {
        sum ^= slices[3 - __builtin_ctz(step)];
        sums[step ^ step >> 1] = sum;
    }
}

/* out += table * in */
static NEVER_INLINE void multiply_add(struct sliced_run *run, bit_slice *out, size_t out_bytes,
                                      size_t table, const bit_slice *in, size_t in_bytes) {
    const uint64_t *blocks = &lowmc_blocks[table];
    for (size_t column = 0; column < in_bytes; column++, blocks += out_bytes) {
        tabulate(run->sums[0], &in[8 * column]);
        tabulate(run->sums[1], &in[8 * column + 4]);
        size_t row = 0;
        for (; row + 4 <= out_bytes; row += 4) {
            add_quad(&out[8 * row], &blocks[row], run->sums[0], run->sums[1]);
        }
        for (size_t single = 0; single < out_bytes % 4; single++, row++) {
            add_single(&out[8 * row], &blocks[row], run->sums[0], run->sums[1]);
        }
    }
}

/* Leaves table * (state | key) in `spare`. */
static void round_product(struct sliced_run *run, size_t out_bytes, size_t table) {
    memset(run->spare, 0, sizeof run->spare);
    multiply_add(run, run->spare, out_bytes, table, run->state, BLOCK_BYTES);
    multiply_add(run, run->spare, out_bytes, table + out_bytes * BLOCK_BYTES, run->key,
                 BLOCK_BYTES);
}

void sliced_start(struct sliced_run *run) {
    memset(run->state, 0, sizeof run->state);
    multiply_add(run, run->state, BLOCK_BYTES, TABLE_START, run->key, BLOCK_BYTES);
}

#if LOWMC_REDUCED

const bit_slice *sliced_read(struct sliced_run *run, size_t round) {
    round_product(run, LAYER_BYTES, TABLE_READ(round));
    return run->spare;
}

void sliced_advance(struct sliced_run *run, size_t round, const bit_slice *gates) {
    multiply_add(run, run->state, BLOCK_BYTES, TABLE_INJECT(round), gates, LAYER_BYTES);
}

#else

const bit_slice *sliced_read(struct sliced_run *run, size_t round) {
    (void)round;
    return run->state;
}

void sliced_advance(struct sliced_run *run, size_t round, const bit_slice *gates) {
    /* The shift of sbox_gates_to_shift. */
    _Pragma("GCC unroll 1") for (size_t bit = 0; bit < (size_t)LAYER_BITS; bit += 3) {
        run->state[bit] ^= gates[bit] ^ gates[bit + 2];
        run->state[bit + 1] ^= gates[bit + 1] ^ gates[bit + 2];
        run->state[bit + 2] ^= gates[bit + 1];
    }
    round_product(run, BLOCK_BYTES, TABLE_ROUND(round));
    memcpy(run->state, run->spare, sizeof run->state);
}

#endif
