/* What a party draws from its tape: shares of s, of a and of c. */
#ifndef BISCUIT_SHARES_H
#define BISCUIT_SHARES_H

#include "packing.h"

/* In a binary field the tape's bytes can be summed as they are, and only the sums unpacked. */
#if FIELD_IS_BINARY
#define DRAWN_BYTES(count) PACKED_BYTES(count)
#else
#define DRAWN_BYTES(count) ((size_t)(count)*ELEMENT_BYTES)
#endif

#define SHARE_S_AT 0
#define SHARE_A_AT DRAWN_BYTES(UNKNOWNS)
#define SHARE_C_AT (SHARE_A_AT + DRAWN_BYTES(EQUATIONS))
#define SHARE_BYTES (SHARE_C_AT + DRAWN_BYTES(EQUATIONS))
#define SHARE_LENGTH PADDED(ROUND_UP(SHARE_BYTES, 8) / ELEMENT_BYTES)

struct share {
    WORD_ALIGNED element drawn[SHARE_LENGTH];
};

/* Puts the bytes of a share or a sum in order, once, before the first share_read(). */
static inline void share_decode(struct share *share) {
    if (SHARES_INTERLEAVED) {
        void *words = share->drawn;
        state_read_words(words, words, sizeof *share / 8);
    }
}

static inline void share_read(element *out, const struct share *share, size_t at, size_t count) {
    const uint8_t *bytes = (const uint8_t *)share->drawn + at;
#if FIELD_IS_BINARY && ELEMENT_BITS % 8 != 0
    unpack(out, bytes, 0, count);
#else
    memcpy(out, bytes, count * ELEMENT_BYTES);
#endif
}

/* Word by word, since compilers copy this much with a string instruction that is slow to start. */
static inline void share_copy(struct share *out, const element *in) {
    for (size_t k = 0; k < SHARE_LENGTH; k += WORD_ELEMENTS) {
        word_store(out->drawn + k, (field_word)lanes_in_register(word_load(in + k)));
    }
}

static inline void share_add(struct share *sum, const struct share *term) {
    vector_add(sum->drawn, sum->drawn, term->drawn, SHARE_LENGTH);
}

/* Adds `term` to `total`, and the new total to `sum`. */
static inline void share_add_twice(struct share *restrict sum, struct share *restrict total,
                                   const struct share *restrict term) {
#if FIELD_IS_BINARY
#pragma GCC unroll 8
    for (size_t k = 0; k < SHARE_LENGTH; k += WORD_ELEMENTS) {
        const field_word word = word_load(total->drawn + k) ^ word_load(term->drawn + k);
        const field_word earlier = word_load(sum->drawn + k);
        word_store(total->drawn + k, word);
        word_store(sum->drawn + k, earlier ^ word);
    }
#else
    share_add(total, term);
    share_add(sum, total);
#endif
}

static inline void share_subtract(struct share *out, const struct share *a, const struct share *b) {
    vector_subtract(out->drawn, a->drawn, b->drawn, SHARE_LENGTH);
}

#endif
