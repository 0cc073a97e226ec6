/* The elements that fit a machine word, side by side. words_vector.h describes the types. */
#ifndef BISCUIT_WORDS_SCALAR_H
#define BISCUIT_WORDS_SCALAR_H

typedef uintptr_t field_word;
typedef field_word element_word;
typedef field_word wide_word;
typedef field_word element_factor;

#include "words.h"

#define STAGED_ROWS 1
#define ROWS_KERNEL "rows_singly.h"

#define TAPES_KERNEL "tapes_singly.h"
#define TAPES_SCRATCH
#define SHARES_INTERLEAVED (FIELD_IS_BINARY && XOF_INTERLEAVED)

#if !FIELD_IS_BINARY
#define ADDS_SINGLY /* in field_prime.c */

#define vector_add ENGINE_NAMESPACE(vector_add)
void vector_add(element *out, const element *a, const element *b, size_t count);

#define vector_subtract ENGINE_NAMESPACE(vector_subtract)
void vector_subtract(element *out, const element *a, const element *b, size_t count);
#endif

#endif
