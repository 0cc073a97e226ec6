/* Sizes known at compile time, and little-endian words at any alignment. */
#ifndef BITS_H
#define BITS_H

#include "common.h"

#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
#define CEIL_DIV(value, unit) (((value) + (unit)-1) / (unit))
#define ROUND_UP(value, unit) (CEIL_DIV(value, unit) * (unit))
#define BYTES_FOR_BITS(bits) CEIL_DIV(bits, 8)
#define WORDS_FOR_BYTES(bytes) CEIL_DIV(bytes, 8)

/* ceil(log2 v) for 1 <= v <= 2^20. Usable in #if. */
#define CEIL_LOG2(v)                                                                               \
    (POWERS_BELOW(v, 0) + POWERS_BELOW(v, 4) + POWERS_BELOW(v, 8) + POWERS_BELOW(v, 12) +          \
     POWERS_BELOW(v, 16))
#define POWERS_BELOW(v, k)                                                                         \
    (((v) > (1 << (k))) + ((v) > (2 << (k))) + ((v) > (4 << (k))) + ((v) > (8 << (k))))

ALWAYS_INLINE uint32_t load32(const uint8_t *in) {
    uint32_t word;
    memcpy(&word, in, sizeof word);
    return word;
}

ALWAYS_INLINE void store32(uint8_t *out, uint32_t word) {
    memcpy(out, &word, sizeof word);
}

/* In halves on 32-bit targets, where GCC would otherwise copy through the stack. */
ALWAYS_INLINE uint64_t load64(const uint8_t *in) {
#if UINTPTR_MAX > UINT32_MAX
    uint64_t word;
    memcpy(&word, in, sizeof word);
    return word;
#else
    return load32(in) | (uint64_t)load32(in + 4) << 32;
#endif
}

ALWAYS_INLINE void store64(uint8_t *out, uint64_t word) {
#if UINTPTR_MAX > UINT32_MAX
    memcpy(out, &word, sizeof word);
#else
    store32(out, (uint32_t)word);
    store32(out + 4, (uint32_t)(word >> 32));
#endif
}

/* The first `length` bytes, fewer than 8, as a word. Touches no other byte. */
static inline uint64_t load_short(const uint8_t *in, size_t length) {
    uint64_t word = 0;
    if (length & 1) {
        word = in[length - 1];
    }
    if (length & 2) {
        word = word << 16 | (uint32_t)in[(length & 4) + 1] << 8 | in[length & 4];
    }
    if (length & 4) {
        word = word << 32 | load32(in);
    }
    return word;
}

static inline void store_short(uint8_t *out, uint64_t word, size_t length) {
    if (length & 4) {
        store32(out, (uint32_t)word);
        out += 4;
        word >>= 32;
    }
    if (length & 2) {
        out[0] = (uint8_t)word;
        out[1] = (uint8_t)(word >> 8);
        out += 2;
        word >>= 16;
    }
    if (length & 1) {
        out[0] = (uint8_t)word;
    }
}

/* Keeps the first `length` bytes of a word, 1 to 8. */
ALWAYS_INLINE uint64_t first_bytes_mask(size_t length) {
    return UINT64_MAX >> (64 - 8 * length);
}

#endif
