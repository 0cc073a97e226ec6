/* Rejection sampling with BMI2, which gathers the accepted candidates of a word at once. */
#include "crypto_declassify.h"
#include "packing.h"

#ifdef KERNEL_KEEPS_RESIDUES

#include "x86_intrinsics.h"

#define WORDS_AT_ONCE 16

ALWAYS_INLINE field_word load_candidates(const element *in) {
    return (field_word)((element_word)word_load(in) & (element)LOW_BITS(ELEMENT_BITS));
}

/* A bit for each byte of a word, set in its residues. */
ALWAYS_INLINE uint64_t find_residues(field_word word) {
    const element_word accepted = (element_word)((element_word)word < BISCUIT_Q);
    uint64_t bits = 0;
    UNROLLED
    for (size_t at = 0; at < sizeof word; at += sizeof(__m256i)) {
        __m256i part;
        memcpy(&part, (const uint8_t *)&accepted + at, sizeof part);
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(part) << at;
    }
    return bits;
}

/* Writes the accepted bytes of a word, and may write others after them. Returns their end. */
ALWAYS_INLINE uint8_t *gather(uint8_t *next, field_word word, uint64_t accepted) {
    if (accepted == UINT64_MAX >> (64 - sizeof word)) {
        memcpy(next, &word, sizeof word);
        return next + sizeof word;
    }
    UNROLLED
    for (unsigned lane = 0; lane < XOF_LANES; lane++, accepted >>= 8) {
        const uint64_t mask = __builtin_ia32_pdep_di(accepted, 0x0101010101010101) * 0xFF;
        store64(next, __builtin_ia32_pext_di(LANE(word, lane), mask));
        next += __builtin_popcount((uint8_t)accepted);
    }
    return next;
}

size_t keep_residues(element *candidates, size_t count) {
    uint8_t *next = (uint8_t *)candidates;
    for (size_t done = 0; done < count; done += WORDS_AT_ONCE * WORD_ELEMENTS) {
        const element *piece = candidates + done;
        const size_t taken = MIN_OF(count - done, WORDS_AT_ONCE * WORD_ELEMENTS);
        const size_t words = CEIL_DIV(taken, WORD_ELEMENTS);
        uint64_t accepted[WORDS_AT_ONCE];
        for (size_t k = 0; k < words; k++) {
            const size_t left = MIN_OF(taken - k * WORD_ELEMENTS, WORD_ELEMENTS);
            accepted[k] = find_residues(load_candidates(piece + k * WORD_ELEMENTS)) &
                          UINT64_MAX >> (64 - left * ELEMENT_BYTES);
        }
        crypto_declassify(accepted, words * sizeof accepted[0]);
        for (size_t k = 0; k < words; k++) {
            next = gather(next, load_candidates(piece + k * WORD_ELEMENTS), accepted[k]);
        }
    }
    return (size_t)(next - (uint8_t *)candidates) / ELEMENT_BYTES;
}

#endif
