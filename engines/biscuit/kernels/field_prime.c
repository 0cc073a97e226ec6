/* Odd prime fields. No division: its time can vary. */
#include "field.h"

#ifdef KERNEL_PRIME

/* From -q .. q - 1 to a residue. */
ALWAYS_INLINE element lift(int32_t value) {
    return (element)(value + (value >> 31 & BISCUIT_Q));
}

/* Barrett's method: the quotient falls short by one at most. */
ALWAYS_INLINE element reduce(uint32_t value) {
    const uint32_t quotient = (uint32_t)((uint64_t)value * (UINT32_MAX / BISCUIT_Q) >> 32);
    return lift((int32_t)(value - quotient * BISCUIT_Q) - BISCUIT_Q);
}

#ifdef ADDS_SINGLY
void vector_add(element *out, const element *a, const element *b, size_t count) {
    for (size_t k = 0; k < count; k++) {
        out[k] = lift(a[k] + b[k] - BISCUIT_Q);
    }
}

void vector_subtract(element *out, const element *a, const element *b, size_t count) {
    for (size_t k = 0; k < count; k++) {
        out[k] = lift(a[k] - b[k]);
    }
}
#endif

void vector_multiply_add(element *out, const element *a, const element *b, const element *c) {
    for (size_t k = 0; k < PADDED(EQUATIONS); k++) {
        out[k] = reduce((uint32_t)a[k] * b[k] + c[k]);
    }
}

/* A word's even elements, and its odd ones, each have room for a product. The products' low and
 * high halves are summed apart, which leaves room for this many before a reduction. */
#define SLOT_BITS (8 * ELEMENT_BYTES)
#define COLUMNS_AT_ONCE ((size_t)1 << SLOT_BITS)
#define EVEN_SLOTS ((uintptr_t)(ELEMENT_BYTES == 1 ? 0x00FF00FF00FF00FF : 0x0000FFFF0000FFFF))

ALWAYS_INLINE field_word high_halves(wide_word word) {
    const field_word shifted = (field_word)(word >> SLOT_BITS);
    return sizeof word > sizeof(uintptr_t) ? shifted
                                           : shifted & EVEN_SLOTS; /* a vector has slots */
}

static void sum_products(struct products *products, const struct matrix *matrix, size_t row,
                         size_t first, size_t end) {
    const field_word zero = {0};
    field_word sums[2][2] = {{zero, zero}, {zero, zero}};
#pragma GCC unroll 2
    for (size_t k = first; k < end; k++) {
        const field_word column = word_load(&matrix->columns[k][row]);
        const wide_element factor = products->factors[k];
        UNROLLED
        for (unsigned odd = 0; odd < 2; odd++) {
            const field_word entries = odd ? high_halves((wide_word)column) : column & EVEN_SLOTS;
            const wide_word product = (wide_word)entries * factor;
            sums[odd][0] += (field_word)product;
            sums[odd][1] += high_halves(product);
        }
    }
    UNROLLED
    for (unsigned odd = 0; odd < 2; odd++) { /* what overflowed comes back with the high halves */
        sums[odd][0] -= sums[odd][1] << SLOT_BITS;
    }
    UNROLLED
    for (unsigned i = 0; i < 4; i++) {
        memcpy(&products->sums[i / 2][i % 2][row / 2], &sums[i / 2][i % 2], sizeof(field_word));
    }
}

ALWAYS_INLINE element add_halves(element earlier, uint32_t low, uint32_t high) {
    const uint64_t largest_term = BISCUIT_Q * (1 + COLUMNS_AT_ONCE % BISCUIT_Q) + COLUMNS_AT_ONCE;
    if (MIN_OF(UNKNOWNS, COLUMNS_AT_ONCE) * largest_term > UINT32_MAX) {
        high = reduce(high);
    }
    return reduce(earlier + low + high * (uint32_t)(COLUMNS_AT_ONCE % BISCUIT_Q));
}

/* The high half's weight is below 2^15 once reduced, whatever q is. */
_Static_assert(UNKNOWNS < 32768, "the sum in add_halves() must fit 32 bits");

void matrix_apply(struct products *products, const struct matrix *matrix, size_t count,
                  size_t rows) {
    (void)count; /* a batch is one vector */
    for (size_t k = 0; k < PADDED(UNKNOWNS); k++) {
        products->factors[k] = products->in[0][k];
    }
    for (size_t first = 0; first < UNKNOWNS; first += COLUMNS_AT_ONCE) {
        for (size_t row = 0; row < rows; row += WORD_ELEMENTS) {
            sum_products(products, matrix, row, first, MIN_OF(first + COLUMNS_AT_ONCE, UNKNOWNS));
        }
        for (size_t pair = 0; pair < PADDED(rows) / 2; pair++) {
            UNROLLED
            for (size_t odd = 0; odd < 2; odd++) {
                element *out = &products->out[0][2 * pair + odd];
                *out = add_halves(first > 0 ? *out : 0, products->sums[odd][0][pair],
                                  products->sums[odd][1][pair]);
            }
        }
    }
}

#endif
