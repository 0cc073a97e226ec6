/* Comparison, selection and wiping that the compiler cannot turn into branches or drop. */
#ifndef CONSTANT_TIME_H
#define CONSTANT_TIME_H

#include "common.h"

/* Hides what the compiler knows about a value. */
ALWAYS_INLINE uint32_t ct_barrier(uint32_t value) {
    __asm__("" : "+r"(value));
    return value;
}

/* All ones if `bit`, which is 0 or 1, is set. */
ALWAYS_INLINE uint32_t ct_mask(uint32_t bit) {
    return ct_barrier(0U - bit);
}

ALWAYS_INLINE uint64_t ct_mask64(uint32_t bit) {
    return (uint64_t)(int64_t)(int32_t)ct_mask(bit);
}

ALWAYS_INLINE uint32_t ct_select(uint32_t mask, uint32_t if_set, uint32_t if_clear) {
    return if_clear ^ (mask & (if_set ^ if_clear));
}

/* 1 if the strings are equal, otherwise 0. */
MUST_CHECK static inline int ct_equal(const void *left, const void *right, size_t length) {
    const uint8_t *a = left;
    const uint8_t *b = right;
    uint32_t difference = 0;
    for (size_t i = 0; i < length; i++) {
        difference = ct_barrier(difference | (uint32_t)(a[i] ^ b[i]));
    }
    return (int)((difference - 1) >> 31);
}

static inline void wipe(void *data, size_t length) {
    memset(data, 0, length);
    __asm__ volatile("" : : "r"(data) : "memory");
}

#endif
