/* Words of elements, at any alignment. Included after defining `field_word`. */
#ifndef BISCUIT_WORDS_H
#define BISCUIT_WORDS_H

/* A kernel that multiplies words reads the matrix by columns. */
#define MATRIX_ENTRIES WORD_ALIGNED element columns[UNKNOWNS][PADDED(MATRIX_ROWS)];
#define KERNEL_EARLY_SCRATCH

ALWAYS_INLINE field_word word_load(const element *in) {
    field_word word;
    memcpy(&word, in, sizeof word);
    return word;
}

ALWAYS_INLINE void word_store(element *out, field_word word) {
    memcpy(out, &word, sizeof word);
}

#endif
