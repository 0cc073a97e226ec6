/* Odd prime fields, in loops that compilers vectorise. No division: its time can vary. */
#include "field.h"

#if FIELD_KERNEL == KERNEL_PRIME

/* From -q .. q - 1 to a residue. */
ALWAYS_INLINE element lift(int32_t value) {
#if ELEMENT_BITS < 16
    const int16_t narrow = (int16_t)value; /* twice as many to a register */
    return (element)(narrow + (narrow >> 15 & BISCUIT_Q));
#else
    return (element)(value + (value >> 31 & BISCUIT_Q));
#endif
}

/* Barrett's method: the quotient falls short by one at most. */
ALWAYS_INLINE element reduce(uint32_t value) {
    const uint32_t quotient = (uint32_t)((uint64_t)value * (UINT32_MAX / BISCUIT_Q) >> 32);
    return lift((int32_t)(value - quotient * BISCUIT_Q) - BISCUIT_Q);
}

/* Word by word, through copies, so that the compiler need not fear overlapping operands. */
ALWAYS_INLINE void combine(element *out, const element *a, const element *b, size_t count,
                           int subtract) {
    for (size_t k = 0; k < count; k += WORD_ELEMENTS) {
        element result[WORD_ELEMENTS];
        for (size_t i = 0; i < WORD_ELEMENTS; i++) {
            result[i] = lift(subtract ? a[k + i] - b[k + i] : a[k + i] + b[k + i] - BISCUIT_Q);
        }
        memcpy(out + k, result, sizeof result);
    }
}

void vector_add(element *out, const element *a, const element *b, size_t count) {
    combine(out, a, b, count, 0);
}

void vector_subtract(element *out, const element *a, const element *b, size_t count) {
    combine(out, a, b, count, 1);
}

void vector_multiply_add(element *out, const element *a, const element *b, const element *c) {
    for (size_t k = 0; k < EQUATIONS; k += WORD_ELEMENTS) {
        element result[WORD_ELEMENTS];
        for (size_t i = 0; i < WORD_ELEMENTS; i++) {
            result[i] = reduce((uint32_t)a[k + i] * b[k + i] + c[k + i]);
        }
        memcpy(out + k, result, sizeof result);
    }
}

_Static_assert(UNKNOWNS <= 65536, "sums of 16-bit terms must fit 32 bits");

/* Products are summed in halves of 16 bits and reduced once. */
static void add_column(uint32_t sums[restrict ELEMENT_BYTES][PADDED(MATRIX_ROWS)],
                       const element *restrict column, element factor, size_t rows) {
    for (size_t row = 0; row < rows; row++) {
        const uint32_t product = (uint32_t)column[row] * factor;
        sums[0][row] += (uint16_t)product;
#if ELEMENT_BYTES == 2
        sums[1][row] += product >> 16;
#endif
    }
}

void matrix_apply(struct products *products, const struct matrix *matrix, size_t count,
                  size_t rows) {
    (void)count; /* a batch is one vector */
    rows = PADDED(rows);
    memset(products->sums, 0, sizeof products->sums);
    for (size_t k = 0; k < UNKNOWNS; k++) {
        add_column(products->sums, matrix->columns[k], products->in[0][k], rows);
    }
    for (size_t row = 0; row < rows; row++) {
        uint32_t sum = products->sums[0][row];
#if ELEMENT_BYTES == 2
        sum = reduce(sum) + (uint32_t)reduce(products->sums[1][row]) * (65536 % BISCUIT_Q);
#endif
        products->out[0][row] = reduce(sum);
    }
}

#endif
