/* The kernel for AVX2 and BMI2. field.h describes the interface. */
#ifndef BISCUIT_FIELD_AVX2_H
#define BISCUIT_FIELD_AVX2_H

#include "words_vector.h"

#if FIELD_IS_BINARY
#define KERNEL_AVX2
/* Sums stay in registers: two for each vector, or one for two where an element is a nibble. */
#define MATRIX_BATCH CEIL_DIV(GROUPS, CEIL_DIV(GROUPS, ELEMENT_BITS <= 4 ? 16 : 5))
#define KERNEL_SCRATCH uint8_t multiples[MATRIX_BATCH][PADDED(UNKNOWNS) * ELEMENT_BYTES][16];
#elif defined(__BMI2__)
#define KERNEL_KEEPS_RESIDUES
#endif

#endif
