/* Comparison and wiping that the compiler cannot turn into branches or drop. */
#ifndef CONSTANT_TIME_H
#define CONSTANT_TIME_H

#include "common.h"

/* Hides what the compiler knows about a value. */
ALWAYS_INLINE uint32_t ct_barrier(uint32_t value) {
    __asm__("" : "+r"(value));
    return value;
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
