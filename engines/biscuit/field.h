/* Vectors over the field, an element to a byte or to two, and the choice of kernel.
 *
 * Operations work on whole words, so an array is declared with PADDED() and whatever lies past its
 * last element is ignored. All of them take constant time, except in the public matrix. */
#ifndef BISCUIT_FIELD_H
#define BISCUIT_FIELD_H

#include "lanes.h"
#include "params.h"

#if ELEMENT_BITS <= 8
typedef uint8_t element;
typedef uint16_t wide_element;
#define ELEMENT_BYTES 1
#else
typedef uint16_t element;
typedef uint32_t wide_element;
#define ELEMENT_BYTES 2
#endif

#if XOF_LANES > 1
typedef lane_word field_word;
typedef element element_word __attribute__((vector_size(sizeof(field_word))));
#else
typedef uintptr_t field_word;
#endif

#define WORD_ELEMENTS (sizeof(field_word) / ELEMENT_BYTES)
#define PADDED(count) ROUND_UP((size_t)(count), WORD_ELEMENTS)
#define WORD_ALIGNED _Alignas(field_word)

#define KERNEL_PRIME 1
#define KERNEL_BINARY 2 /* any binary field, in C */
#define KERNEL_AVX2 3   /* up to GF(256), with byte shuffles */
#define KERNEL_GFNI 4   /* the subfields of GF(256) */

#if !FIELD_IS_BINARY
#define FIELD_KERNEL KERNEL_PRIME
#define MATRIX_BATCH 1
#elif XOF_LANES == 8 && 8 % ELEMENT_BITS == 0
#define FIELD_KERNEL KERNEL_GFNI
#define MATRIX_BATCH CEIL_DIV(GROUPS, CEIL_DIV(GROUPS, 8))
#elif XOF_LANES > 1 && ELEMENT_BITS <= 8
#define FIELD_KERNEL KERNEL_AVX2
#define MATRIX_BATCH CEIL_DIV(GROUPS, CEIL_DIV(GROUPS, 5)) /* two sums each, in 16 registers */
#else
#define FIELD_KERNEL KERNEL_BINARY
#define MATRIX_BATCH WORD_ELEMENTS
#define TABULATED_COLUMNS 3
#endif

#if FIELD_IS_BINARY
/* The smallest primitive polynomial of each degree, without its leading term. */
static const uint8_t field_reductions[17] = {0,    0x01, 0x03, 0x03, 0x03, 0x05, 0x03, 0x03, 0x1D,
                                             0x11, 0x09, 0x05, 0x53, 0x1B, 0x2B, 0x03, 0x2D};
#define FIELD_REDUCTION (field_reductions[ELEMENT_BITS])
#endif

/* X, Y and the drawn rows of U, one below the other. */
struct matrix {
    WORD_ALIGNED element columns[UNKNOWNS][PADDED(MATRIX_ROWS)];
};

/* The operands and results of matrix_apply(), and the kernel's scratch space. */
struct products {
    WORD_ALIGNED element in[MATRIX_BATCH][PADDED(UNKNOWNS)];
    element out[MATRIX_BATCH][PADDED(MATRIX_ROWS) + WORD_ELEMENTS]; /* read from any row on */
#if FIELD_KERNEL == KERNEL_AVX2
    uint8_t multiples[MATRIX_BATCH][PADDED(UNKNOWNS)][16];
#elif FIELD_KERNEL == KERNEL_GFNI
    uint32_t repeated[MATRIX_BATCH][PADDED(UNKNOWNS)];
#elif FIELD_KERNEL == KERNEL_BINARY
    field_word multiples[TABULATED_COLUMNS][CEIL_DIV(ELEMENT_BITS, 4)][16];
    field_word sums[MATRIX_ROWS];
#else
    wide_element sums[2][2][PADDED(MATRIX_ROWS) / 2]; /* even and odd rows; low and high halves */
#endif
};

/* out[i] = matrix * in[i] for the first `count` vectors, in at least the first `rows` rows. */
#define matrix_apply ENGINE_NAMESPACE(matrix_apply)
void matrix_apply(struct products *products, const struct matrix *matrix, size_t count,
                  size_t rows);

/* out = a * b + c, entry by entry, for EQUATIONS entries. `out` may be one of the operands. */
#define vector_multiply_add ENGINE_NAMESPACE(vector_multiply_add)
void vector_multiply_add(element *out, const element *a, const element *b, const element *c);

ALWAYS_INLINE field_word word_load(const element *in) {
    field_word word;
    memcpy(&word, in, sizeof word);
    return word;
}

ALWAYS_INLINE void word_store(element *out, field_word word) {
    memcpy(out, &word, sizeof word);
}

#if FIELD_IS_BINARY

static inline void vector_add(element *out, const element *a, const element *b, size_t count) {
    for (size_t k = 0; k < count; k += WORD_ELEMENTS) {
        word_store(out + k, word_load(a + k) ^ word_load(b + k));
    }
}

#define vector_subtract vector_add

#elif XOF_LANES > 1

ALWAYS_INLINE field_word word_subtract(element_word a, element_word b) {
    return (field_word)(a - b + ((element_word)(a < b) & BISCUIT_Q));
}

static inline void vector_add(element *out, const element *a, const element *b, size_t count) {
    for (size_t k = 0; k < count; k += WORD_ELEMENTS) {
        const element_word minus_b = BISCUIT_Q - (element_word)word_load(b + k);
        word_store(out + k, word_subtract((element_word)word_load(a + k), minus_b));
    }
}

static inline void vector_subtract(element *out, const element *a, const element *b, size_t count) {
    for (size_t k = 0; k < count; k += WORD_ELEMENTS) {
        word_store(out + k,
                   word_subtract((element_word)word_load(a + k), (element_word)word_load(b + k)));
    }
}

#else

#define vector_add ENGINE_NAMESPACE(vector_add)
void vector_add(element *out, const element *a, const element *b, size_t count);

#define vector_subtract ENGINE_NAMESPACE(vector_subtract)
void vector_subtract(element *out, const element *a, const element *b, size_t count);

#endif

#endif
