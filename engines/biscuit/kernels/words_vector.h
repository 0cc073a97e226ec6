/* The elements that fit a `lane_word`, side by side. */
#ifndef BISCUIT_WORDS_VECTOR_H
#define BISCUIT_WORDS_VECTOR_H

typedef lane_word field_word;
/* A word as it is multiplied: by an `element_factor` or a `wide_element`, with no overflow. */
typedef element element_word __attribute__((vector_size(sizeof(field_word))));
typedef wide_element wide_word __attribute__((vector_size(sizeof(field_word))));
typedef element element_factor;

#include "words.h"

/* How many rows system.c draws before the header named here places them in the matrix. */
#if ELEMENT_BYTES == 1
#define STAGED_ROWS 16
#define ROWS_KERNEL "rows_in_squares.h"
#else
#define STAGED_ROWS 1
#define ROWS_KERNEL "rows_singly.h"
#endif

/* How parties.c draws shares, with what room, and whether it leaves them as they lie in a
 * bit-interleaved state, where they can be summed just as well. */
#define TAPES_KERNEL "tapes_in_lanes.h"
#if FIELD_IS_BINARY
#define TAPES_SCRATCH lane_word tapes[XOF_QUEUE_LENGTH][TAPE_ROOM / 8];
#else
#define TAPES_SCRATCH                                                                              \
    lane_word tapes[XOF_QUEUE_LENGTH][TAPE_ROOM / 8];                                              \
    element candidates[XOF_LANES][TAPE_ROOM / ELEMENT_BYTES];
#endif
#define SHARES_INTERLEAVED 0

#if !FIELD_IS_BINARY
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
#endif

#endif
