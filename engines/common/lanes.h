/* Lane order: XOF_LANES byte strings side by side, so that word k of each is in `lane_word` k.
 * The operators of C apply to every lane at once, with a scalar or a `lane_word` on the right. */
#ifndef LANES_H
#define LANES_H

#include "bits.h"

#ifndef XOF_LANES
#define XOF_LANES 1
#endif

#if XOF_LANES == 1
typedef uint64_t lane_word;
#elif XOF_LANES == 4 || XOF_LANES == 8
#ifdef MPCBENCH_EMULATED_SIMD
/* Wide vectors pass only between functions of one build, so their ABI does not matter. */
#pragma GCC diagnostic ignored "-Wpsabi"
#endif
typedef uint64_t lane_word __attribute__((vector_size(8 * XOF_LANES)));
#else
#error "XOF_LANES must be 1, 4 (AVX2) or 8 (AVX-512)."
#endif

ALWAYS_INLINE lane_word lanes_broadcast(uint64_t value) {
    const lane_word zero = {0};
    return zero + value;
}

/* Makes the compiler produce a word in a register, here: it can neither postpone the work nor turn
 * a loop of copies into a slow string instruction. */
ALWAYS_INLINE lane_word lanes_in_register(lane_word word) {
#if XOF_LANES > 1 && !defined(MPCBENCH_EMULATED_SIMD)
    __asm__ volatile("" : "+v"(word));
#endif
    return word;
}

/* first, first + 1, ... */
ALWAYS_INLINE lane_word lanes_counting_from(uint64_t first) {
#if XOF_LANES == 1
    return first;
#elif XOF_LANES == 4
    return (lane_word){0, 1, 2, 3} + first;
#else
    return (lane_word){0, 1, 2, 3, 4, 5, 6, 7} + first;
#endif
}

#if XOF_LANES == 1
#define LANE(word, lane) (*((void)(lane), &(word)))
#else
/* One lane of a `lane_word` variable, to read or assign. */
#define LANE(word, lane) ((word)[lane])
#endif

/* Elements of `a` and then `b`, two vectors of `type`, picked by constant indices. */
#ifdef __clang__
#define VECTOR_PICK(type, a, b, ...) __builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__)
#else
#define VECTOR_PICK(type, a, b, ...) __builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__})
#endif

/* Reverses the eight bytes of each lane. */
ALWAYS_INLINE lane_word lanes_swap_bytes(lane_word word) {
#if XOF_LANES == 1
    return __builtin_bswap64(word);
#else
    typedef uint8_t lane_bytes __attribute__((vector_size(sizeof(lane_word))));
#define REVERSED_8(k) (k) + 7, (k) + 6, (k) + 5, (k) + 4, (k) + 3, (k) + 2, (k) + 1, (k)
#define REVERSED_32(k)                                                                             \
    REVERSED_8(k), REVERSED_8((k) + 8), REVERSED_8((k) + 16), REVERSED_8((k) + 24)
#if XOF_LANES == 4
    return (lane_word)VECTOR_PICK(lane_bytes, word, word, REVERSED_32(0));
#else
    return (lane_word)VECTOR_PICK(lane_bytes, word, word, REVERSED_32(0), REVERSED_32(32));
#endif
#endif
}

/* Exchanges lanes and words in a square of XOF_LANES words, one bit of the indices at a time. */
ALWAYS_INLINE void lanes_transpose(lane_word square[XOF_LANES]) {
#define EXCHANGE(bit, low, high)                                                                   \
    UNROLLED                                                                                       \
    for (int i = 0; i < XOF_LANES; i++) {                                                          \
        if ((i & (bit)) == 0) {                                                                    \
            const lane_word a = square[i];                                                         \
            const lane_word b = square[i + (bit)];                                                 \
            square[i] = VECTOR_PICK(lane_word, a, b, INDICES low);                                 \
            square[i + (bit)] = VECTOR_PICK(lane_word, a, b, INDICES high);                        \
        }                                                                                          \
    }
#define INDICES(...) __VA_ARGS__
#if XOF_LANES == 1
    (void)square;
#elif XOF_LANES == 4
    EXCHANGE(1, (0, 4, 2, 6), (1, 5, 3, 7))
    EXCHANGE(2, (0, 1, 4, 5), (2, 3, 6, 7))
#else
    EXCHANGE(1, (0, 8, 2, 10, 4, 12, 6, 14), (1, 9, 3, 11, 5, 13, 7, 15))
    EXCHANGE(2, (0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15))
    EXCHANGE(4, (0, 1, 2, 3, 8, 9, 10, 11), (4, 5, 6, 7, 12, 13, 14, 15))
#endif
#undef EXCHANGE
#undef INDICES
}

/* Bytes `offset` to `offset + length` of each lane, as WORDS_FOR_BYTES(length) words whose spare
 * bytes are zero. Reads only the words of `in` that hold those bytes. */
static inline void lanes_extract(lane_word *out, const lane_word *in, size_t offset,
                                 size_t length) {
    const size_t skip = offset % 8;
    in += offset / 8;
    for (size_t k = 0; 8 * k < length; k++) {
        const size_t wanted = MIN_OF(length - 8 * k, 8);
        lane_word word = in[k] >> (8 * skip);
        if (skip + wanted > 8) {
            word |= in[k + 1] << (64 - 8 * skip);
        }
        out[k] = word & first_bytes_mask(wanted);
    }
}

/* Between byte strings and lane order. Exactly `length` bytes of each string are touched, and the
 * spare bytes of a last word are zero. Lanes may share a string; on output the last one wins. */
#define lanes_from_bytes ENGINE_NAMESPACE(lanes_from_bytes)
void lanes_from_bytes(lane_word *out, const uint8_t *const in[XOF_LANES], size_t length);

#define lanes_to_bytes ENGINE_NAMESPACE(lanes_to_bytes)
void lanes_to_bytes(uint8_t *const out[XOF_LANES], const lane_word *in, size_t length);

/* The same for the first `count` lanes, at least one, whose strings start `stride` bytes apart. */
#define lanes_from_strided ENGINE_NAMESPACE(lanes_from_strided)
void lanes_from_strided(lane_word *out, const uint8_t *in, size_t stride, size_t length,
                        unsigned count);

#define lanes_to_strided ENGINE_NAMESPACE(lanes_to_strided)
void lanes_to_strided(uint8_t *out, size_t stride, const lane_word *in, size_t length,
                      unsigned count);

#endif
