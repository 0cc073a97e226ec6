/* Vectors over the field, an element to a byte or to two, on the kernel of an instruction set.
 *
 * Operations work on whole words, so an array is declared with PADDED() and whatever lies past its
 * last element is ignored. All of them take constant time, except in the public matrix.
 *
 * FIELD_KERNEL names the header of kernels/ for the instruction set. It takes `field_word` and its
 * operations from words_scalar.h or words_vector.h. For a field that it multiplies in by its own
 * code it defines MATRIX_BATCH and KERNEL_SCRATCH; field_binary.c and field_prime.c serve the rest.
 * It defines KERNEL_KEEPS_RESIDUES if it supplies keep_residues(). */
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

#define WORD_ELEMENTS (sizeof(field_word) / ELEMENT_BYTES)
#define PADDED(count) ROUND_UP((size_t)(count), WORD_ELEMENTS)
#define WORD_ALIGNED _Alignas(field_word)
#define LOW_BITS(count) (((uint64_t)1 << (count)) - 1)

#include FIELD_KERNEL

#if !defined(MATRIX_BATCH) && FIELD_IS_BINARY
#include "field_binary.h"
#elif !defined(MATRIX_BATCH)
#define KERNEL_PRIME
#define MATRIX_BATCH 1
#define KERNEL_SCRATCH                                                                             \
    wide_element sums[2][2][PADDED(MATRIX_ROWS) / 2]; /* even and odd rows; low and high halves */ \
    wide_element factors[PADDED(UNKNOWNS)];           /* as wide as a load can broadcast */
#endif

#if FIELD_IS_BINARY
/* The smallest primitive polynomial of each degree, without its leading term. */
static const uint8_t field_reductions[17] = {0,    0x01, 0x03, 0x03, 0x03, 0x05, 0x03, 0x03, 0x1D,
                                             0x11, 0x09, 0x05, 0x53, 0x1B, 0x2B, 0x03, 0x2D};
#define FIELD_REDUCTION (field_reductions[ELEMENT_BITS])
#endif

/* X, Y and the drawn rows of U, one below the other. */
struct matrix {
    MATRIX_ENTRIES
};

/* The operands and results of matrix_apply(), and the kernel's scratch space. */
struct products {
    WORD_ALIGNED element in[MATRIX_BATCH][PADDED(UNKNOWNS)];
    union {
        element out[MATRIX_BATCH][PADDED(MATRIX_ROWS) + WORD_ELEMENTS]; /* read from any row on */
        KERNEL_EARLY_SCRATCH /* done with before `out` is written */
    };
    KERNEL_SCRATCH
};

/* out[i] = matrix * in[i] for the first `count` vectors, in at least the first `rows` rows. */
#define matrix_apply ENGINE_NAMESPACE(matrix_apply)
void matrix_apply(struct products *products, const struct matrix *matrix, size_t count,
                  size_t rows);

/* out = a * b + c, entry by entry, for EQUATIONS entries. `out` may be one of the operands. */
#define vector_multiply_add ENGINE_NAMESPACE(vector_multiply_add)
void vector_multiply_add(element *out, const element *a, const element *b, const element *c);

/* For a prime field, the kernel supplies these. */
#if FIELD_IS_BINARY

static inline void vector_add(element *out, const element *a, const element *b, size_t count) {
    for (size_t k = 0; k < count; k += WORD_ELEMENTS) {
        word_store(out + k, word_load(a + k) ^ word_load(b + k));
    }
}

#define vector_subtract vector_add

#endif

#endif
