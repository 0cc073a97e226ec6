/* GF(2^w) in C: the elements of a word are worked on side by side.
 *
 * The matrix is a sum of matrices of bits, one for each power of X. Eight bits of a row select one
 * of the 256 sums of eight entries of a vector (the method of the Four Russians), and a word holds
 * that sum for several vectors. The tables are secret, but the matrix that indexes them is public.
 */
#include "field.h"

#ifdef KERNEL_BINARY

#ifndef KERNEL_SHIFTS_ELEMENTS

#define SLOT_BITS (8 * ELEMENT_BYTES)
#define ONE_IN_EACH (UINTPTR_MAX / ((1U << SLOT_BITS) - 1))

/* Shifts each element of `*word` left. Gives `sum`, plus `term` where a set bit was shifted out. */
ALWAYS_INLINE field_word shift_and_add(field_word *word, field_word sum, field_word term) {
    const field_word ones = *word >> (ELEMENT_BITS - 1) & ONE_IN_EACH;
    *word = (*word & ONE_IN_EACH * (BISCUIT_Q / 2 - 1)) << 1;
    return sum ^ (((ones << SLOT_BITS) - ones) & term);
}

ALWAYS_INLINE field_word times_x(field_word word) {
    const field_word zero = {0};
    const field_word reduction = shift_and_add(&word, zero, zero + ONE_IN_EACH * FIELD_REDUCTION);
    return word ^ reduction;
}

#endif

void vector_multiply_add(element *out, const element *a, const element *b, const element *c) {
    for (size_t k = 0; k < EQUATIONS; k += WORD_ELEMENTS) {
        field_word left = word_load(a + k);
        const field_word right = word_load(b + k);
        field_word product = {0};
        UNROLLED
        for (unsigned bit = 0; bit < ELEMENT_BITS; bit++) {
            product = shift_and_add(&left, bit == 0 ? product : times_x(product), right);
        }
        word_store(out + k, product ^ word_load(c + k));
    }
}

/* One entry of each of a word's vectors. */
ALWAYS_INLINE field_word gather(const struct products *products, size_t word, size_t column) {
    element entries[WORD_ELEMENTS] = {0};
    for (size_t i = 0; i < WORD_ELEMENTS && column < UNKNOWNS; i++) {
        entries[i] = products->in[word * WORD_ELEMENTS + i][column];
    }
    return word_load(entries);
}

/* The sum of every subset of an octet's entries. Each run of four shares all but the first two. */
static NEVER_INLINE void tabulate(field_word table[256], const struct products *products,
                                  size_t word, size_t octet) {
    const field_word zero = {0};
    const field_word one = gather(products, word, 8 * octet);
    const field_word two = gather(products, word, 8 * octet + 1);
    const field_word first[4] = {zero, one, two, one ^ two};
    memcpy(table, first, sizeof first);
    field_word *next = table + 4;
    for (size_t column = 8 * octet + 2; column < MIN_OF(8 * octet + 8, UNKNOWNS); column++) {
        const field_word entry = gather(products, word, column);
        const field_word *const end = next;
        for (const field_word *known = table; known < end; known += 4, next += 4) {
            const field_word rest = *known ^ entry;
            UNROLLED
            for (size_t subset = 0; subset < 4; subset++) {
                next[subset] = rest ^ first[subset];
            }
        }
    }
}

/* Adds the products of `words` words of vectors with a strip's first `octets`, by Horner's rule
 * over the planes. The empty assembly gives each table a register, so that a look-up is one load,
 * and keeps a plane's loads together, so that they overlap. */
ALWAYS_INLINE void add_strip(struct products *products, const strip_row *planes, size_t octets,
                             size_t words, size_t rows) {
    const field_word *tables[TABLES * BATCH_WORDS];
    UNROLLED
    for (size_t i = 0; i < octets * words; i++) {
        tables[i] = products->subsets[i / words][i % words];
        __asm__("" : "+r"(tables[i]));
    }
    for (field_word *out = products->sums; rows > 0; rows--, planes++, out += BATCH_WORDS) {
        field_word sums[BATCH_WORDS] = {0};
        UNROLLED
        for (size_t bit = ELEMENT_BITS; bit > 0; bit--) {
            field_word terms[TABLES * BATCH_WORDS];
            UNROLLED
            for (size_t i = 0; i < octets * words; i++) {
                terms[i] = tables[i][(*planes)[i / words][bit - 1]];
            }
            __asm__ volatile("" ::: "memory");
            UNROLLED
            for (size_t i = 0; i < octets * words; i++) {
                sums[i % words] ^= terms[i];
            }
            UNROLLED
            for (size_t word = 0; word < words; word++) {
                sums[word] = bit > 1 ? times_x(sums[word]) : sums[word] ^ out[word];
            }
            __asm__ volatile("" ::: "memory");
        }
        UNROLLED
        for (size_t word = 0; word < words; word++) {
            out[word] = sums[word];
        }
    }
}

/* Gives add_strip() constant counts, and all the registers. */
static NEVER_INLINE void add_any_strip(struct products *products, const strip_row *planes,
                                       size_t octets, size_t words, size_t rows) {
    if (OCTETS % TABLES != 0 && octets < TABLES) {
        add_strip(products, planes, OCTETS % TABLES, BATCH_WORDS, rows);
    } else if (words < BATCH_WORDS) {
        add_strip(products, planes, TABLES, 1, rows);
    } else {
        add_strip(products, planes, TABLES, BATCH_WORDS, rows);
    }
}

void matrix_apply(struct products *products, const struct matrix *matrix, size_t count,
                  size_t rows) {
    const size_t words = count > WORD_ELEMENTS ? BATCH_WORDS : 1;
    memset(products->sums, 0, sizeof products->sums);
    for (size_t first = 0; first < OCTETS; first += TABLES) {
        const size_t octets = MIN_OF(OCTETS - first, TABLES);
        for (size_t i = 0; i < octets; i++) {
            for (size_t word = 0; word < words; word++) {
                tabulate(products->subsets[i][word], products, word, first + i);
            }
        }
        add_any_strip(products, matrix->strips[first / TABLES], octets, words, rows);
    }
    for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 4
        for (size_t row = 0; row < rows; row++) {
            memcpy(&products->out[i][row], (const element *)&products->sums[row * BATCH_WORDS] + i,
                   ELEMENT_BYTES);
        }
    }
}

#endif
