/* The sizes of field_binary.c, which multiplies in any GF(2^w). field.h describes the interface. */
#ifndef BISCUIT_FIELD_BINARY_H
#define BISCUIT_FIELD_BINARY_H

#define KERNEL_BINARY
#define OCTETS CEIL_DIV(UNKNOWNS, 8)

/* More tables, of more words, are faster. A budget allows them if it leaves a margin for them
 * beside the signature, the matrix, and the shares of one repetition and of one batch. */
#ifdef BISCUIT_RAM_BUDGET
#define LARGE_ITEMS_BYTES                                                                          \
    (SIGNATURE_BYTES + MATRIX_ROWS * PACKED_BYTES(8 * OCTETS) +                                    \
     (GROUPS + 1 + 8) * (size_t)(UNKNOWNS + 2 * EQUATIONS) * ELEMENT_BYTES)
#define MARGIN_BYTES (16384 + (size_t)32 * MATRIX_ROWS)
enum { ROOMY = LARGE_ITEMS_BYTES + MARGIN_BYTES <= BISCUIT_RAM_BUDGET };
#else
enum { ROOMY = 1 };
#endif

enum {
    BATCH_WORDS = ROOMY && GROUPS > WORD_ELEMENTS && sizeof(field_word) <= 8 ? 2 : 1,
    TABLES = ROOMY ? 4 / BATCH_WORDS : 1,
};

/* This kernel reads the matrix in an order of its own. */
#undef MATRIX_ENTRIES
#undef STAGED_ROWS
#undef ROWS_KERNEL
#undef KERNEL_EARLY_SCRATCH
#define STAGED_ROWS 1
#define ROWS_KERNEL "rows_in_planes.h"

#define MATRIX_BATCH (BATCH_WORDS * WORD_ELEMENTS)
#define KERNEL_SCRATCH field_word sums[MATRIX_ROWS * BATCH_WORDS];
#define KERNEL_EARLY_SCRATCH field_word subsets[TABLES][BATCH_WORDS][256];

/* A strip is as many octets of columns as there are tables. Bit j of [octet][b] in one of its rows
 * is bit b of that octet's entry j. */
typedef uint8_t strip_row[TABLES][ELEMENT_BITS];
#define MATRIX_ENTRIES strip_row strips[CEIL_DIV(OCTETS, TABLES)][MATRIX_ROWS];

#endif
