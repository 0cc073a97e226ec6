/* GF(2^w) with AVX2: a byte shuffle gives a byte of the products of one element with 32 nibbles. */
#include "field.h"

#ifdef KERNEL_AVX2

#include "x86_intrinsics.h"

#define REGISTER_ELEMENTS ((size_t)32 / ELEMENT_BYTES)

ALWAYS_INLINE __m256i load(const element *in) {
    return _mm256_loadu_si256((const __m256i *)in);
}

ALWAYS_INLINE void store(void *out, __m256i bytes) {
    _mm256_storeu_si256((__m256i *)out, bytes);
}

/* The sums of one vector's look-ups of the matrix's low nibbles, and of its high ones. */
struct sums {
    __m256i low;
    __m256i high;
};

#if ELEMENT_BYTES == 1

/* All ones in the elements whose bit `bit` is set. */
ALWAYS_INLINE __m256i where_set(__m256i elements, int bit) {
    return _mm256_cmpgt_epi8(_mm256_setzero_si256(), _mm256_slli_epi16(elements, 7 - bit));
}

ALWAYS_INLINE __m256i times_x(__m256i elements) {
    const __m256i modulus = _mm256_set1_epi8((char)(BISCUIT_Q | FIELD_REDUCTION));
    return _mm256_add_epi8(elements, elements) ^ (where_set(elements, ELEMENT_BITS - 1) & modulus);
}

/* The sum of the products with nibble `nibble` of each entry, from the sums for each byte. */
ALWAYS_INLINE __m256i nibble_product(const struct sums bytes[1], int nibble) {
    return nibble == 0 ? bytes[0].low : bytes[0].high;
}

#else

ALWAYS_INLINE __m256i where_set(__m256i elements, int bit) {
    return _mm256_srai_epi16(_mm256_slli_epi16(elements, 15 - bit), 15);
}

ALWAYS_INLINE __m256i times_x(__m256i elements) {
    const __m256i modulus = _mm256_set1_epi16((short)(BISCUIT_Q | FIELD_REDUCTION));
    return _mm256_add_epi16(elements, elements) ^ (where_set(elements, ELEMENT_BITS - 1) & modulus);
}

ALWAYS_INLINE __m256i nibble_product(const struct sums bytes[2], int nibble) {
    const __m256i lower_bytes = _mm256_set1_epi16(0xFF);
    const __m256i lower = nibble % 2 == 0 ? bytes[0].low : bytes[0].high;
    const __m256i upper = nibble % 2 == 0 ? bytes[1].low : bytes[1].high;
    return nibble < 2 ? (lower & lower_bytes) | _mm256_slli_epi16(upper, 8)
                      : _mm256_srli_epi16(lower, 8) | (upper & ~lower_bytes);
}

#endif

void vector_multiply_add(element *out, const element *a, const element *b, const element *c) {
    for (size_t k = 0; k < EQUATIONS; k += REGISTER_ELEMENTS) {
        const __m256i left = load(a + k);
        __m256i right = load(b + k);
        __m256i sum = load(c + k);
        UNROLLED
        for (int bit = 0; bit < ELEMENT_BITS; bit++) {
            sum ^= where_set(left, bit) & right;
            right = times_x(right);
        }
        store(out + k, sum);
    }
}

/* The even bytes go to the lower half, and the odd ones to the upper. */
ALWAYS_INLINE __m256i deal(__m256i bytes) {
    const __m256i order = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15));
    return _mm256_permute4x64_epi64(_mm256_shuffle_epi8(bytes, order), 0xD8);
}

/* 0, a, b and a + b, side by side, for four bytes of each half. */
ALWAYS_INLINE __m256i combinations(__m256i a, __m256i b, size_t quarter) {
    const __m256i zero = _mm256_setzero_si256();
    const __m256i first =
        quarter < 2 ? _mm256_unpacklo_epi8(zero, a) : _mm256_unpackhi_epi8(zero, a);
    const __m256i last =
        quarter < 2 ? _mm256_unpacklo_epi8(b, a ^ b) : _mm256_unpackhi_epi8(b, a ^ b);
    return quarter % 2 == 0 ? _mm256_unpacklo_epi16(first, last)
                            : _mm256_unpackhi_epi16(first, last);
}

/* multiples[k][v] is byte k of `entries` times v, for every nibble v and up to a register of
 * entries. A table is computed, since looking it up would put a secret in an address. */
ALWAYS_INLINE void tabulate(uint8_t (*multiples)[16], const element *entries, size_t count) {
    const __m256i low_pairs = _mm256_set1_epi32(0x03020100);
    const __m256i high_pairs =
        _mm256_broadcastsi128_si256(_mm_setr_epi32(0x00000000, 0x01010101, 0x02020202, 0x03030303));
    __m256i powers[4];
    __m256i power = load(entries);
    UNROLLED
    for (size_t bit = 0; bit < 4; bit++, power = times_x(power)) {
        powers[bit] = deal(power);
    }
    UNROLLED
    for (size_t k = 0; 2 * k < count * ELEMENT_BYTES; k++) {
        const __m256i place = _mm256_set1_epi8((char)(k % 4 * 4));
        const __m256i low = combinations(powers[0], powers[1], k / 4);
        const __m256i high = combinations(powers[2], powers[3], k / 4);
        store(multiples[2 * k], _mm256_shuffle_epi8(low, low_pairs | place) ^
                                    _mm256_shuffle_epi8(high, high_pairs | place));
    }
}

/* Where the top byte of a product has four bits at most, two vectors share its tables. */
ALWAYS_INLINE size_t sharers(size_t byte) {
    return ELEMENT_BITS <= 8 * byte + 4 ? 2 : 1;
}

static void share_tables(struct products *products, size_t i) {
    for (size_t k = ELEMENT_BYTES - 1; k < UNKNOWNS * ELEMENT_BYTES; k += ELEMENT_BYTES) {
        __m128i *table = (__m128i *)products->multiples[i][k];
        const __m128i next = _mm_loadu_si128((const __m128i *)products->multiples[i + 1][k]);
        _mm_storeu_si128(table, _mm_loadu_si128(table) | _mm_slli_epi16(next, 4));
    }
}

/* One byte of the products with a register of rows. All nibbles of the matrix use one table. */
ALWAYS_INLINE void look_up(struct sums out[MATRIX_BATCH][ELEMENT_BYTES],
                           const struct products *products, const struct matrix *matrix,
                           size_t count, size_t row, size_t byte) {
    const __m256i nibble = _mm256_set1_epi8(15);
    struct sums sums[MATRIX_BATCH];
    UNROLLED
    for (size_t i = 0; i < count; i++) {
        sums[i].low = sums[i].high = _mm256_setzero_si256();
    }
    for (size_t k = 0; k < UNKNOWNS; k++) {
        const __m256i entries = load(&matrix->columns[k][row]);
        const __m256i low = entries & nibble;
        const __m256i high = _mm256_srli_epi16(entries, 4) & nibble;
        UNROLLED
        for (size_t i = 0; i < count; i += sharers(byte)) {
            const __m256i table = _mm256_broadcastsi128_si256(
                _mm_loadu_si128((const __m128i *)products->multiples[i][k * ELEMENT_BYTES + byte]));
            sums[i].low ^= _mm256_shuffle_epi8(table, low);
            if (ELEMENT_BITS > 4) {
                sums[i].high ^= _mm256_shuffle_epi8(table, high);
            }
        }
    }
    UNROLLED
    for (size_t i = 0; i < count; i++) {
        out[i][byte] = sums[i - i % sharers(byte)];
        if (sharers(byte) == 2) {
            out[i][byte].low = _mm256_srli_epi16(out[i][byte].low, 4 * (int)(i % 2)) & nibble;
            out[i][byte].high = _mm256_srli_epi16(out[i][byte].high, 4 * (int)(i % 2)) & nibble;
        }
    }
}

ALWAYS_INLINE void apply(struct products *products, const struct matrix *matrix, size_t count,
                         size_t rows) {
    for (size_t row = 0; row < rows; row += REGISTER_ELEMENTS) {
        struct sums sums[MATRIX_BATCH][ELEMENT_BYTES];
        UNROLLED
        for (size_t byte = 0; byte < ELEMENT_BYTES; byte++) {
            look_up(sums, products, matrix, count, row, byte);
        }
        UNROLLED
        for (size_t i = 0; i < count; i++) {
            __m256i product = nibble_product(sums[i], (ELEMENT_BITS - 1) / 4);
            UNROLLED
            for (int nibble = (ELEMENT_BITS - 1) / 4; nibble > 0; nibble--) {
                product = times_x(times_x(times_x(times_x(product))));
                product ^= nibble_product(sums[i], nibble - 1);
            }
            store(&products->out[i][row], product);
        }
    }
}

void matrix_apply(struct products *products, const struct matrix *matrix, size_t count,
                  size_t rows) {
    const size_t whole = UNKNOWNS - UNKNOWNS % REGISTER_ELEMENTS;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < whole; k += REGISTER_ELEMENTS) {
            tabulate(products->multiples[i] + k * ELEMENT_BYTES, products->in[i] + k,
                     REGISTER_ELEMENTS);
        }
        if (whole < UNKNOWNS) {
            tabulate(products->multiples[i] + whole * ELEMENT_BYTES, products->in[i] + whole,
                     UNKNOWNS - whole);
        }
    }
    for (size_t i = 0; sharers(ELEMENT_BYTES - 1) == 2 && i + 1 < count; i += 2) {
        share_tables(products, i);
    }
    if (count == 1) {
        apply(products, matrix, 1, rows);
    } else if (count == GROUPS % MATRIX_BATCH) {
        apply(products, matrix, GROUPS % MATRIX_BATCH, rows);
    } else {
        apply(products, matrix, MATRIX_BATCH, rows);
    }
}

#endif
