/* `lane_word` for a back end with several lanes, in the vector extensions of GCC and Clang.
 * Included after defining:
 *
 *     XOF_LANES
 *     EACH_LANE(f)               f(0), f(1), ...
 *     LANES_REGISTER             the constraint of inline assembly for a vector register
 *     LANES_EXCHANGES(exchange)  for each bit of a lane's index, exchange(bit, low, high): the
 *                                elements of two words that go to the first, and to the second */
#ifndef LANES_VECTOR_H
#define LANES_VECTOR_H

#include "bits.h"

#ifdef MPCBENCH_EMULATED_SIMD
/* Wide vectors pass only between functions of one build, so their ABI does not matter. */
#pragma GCC diagnostic ignored "-Wpsabi"
#endif

typedef uint64_t lane_word __attribute__((vector_size(8 * XOF_LANES)));
typedef uint8_t lane_bytes __attribute__((vector_size(8 * XOF_LANES)));

/* One byte from every lane of SLICE_GROUPS words. */
#define SLICE_GROUPS 8
typedef lane_word byte_slice;

/* One lane of a `lane_word` variable, to read or assign. */
#define LANE(word, lane) ((word)[lane])

/* Elements of `a` and then `b`, two vectors of `type`, picked by constant indices. */
#ifdef __clang__
#define VECTOR_PICK(type, a, b, ...) __builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__)
#else
#define VECTOR_PICK(type, a, b, ...) __builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__})
#endif

/* Reorders the bytes of each lane. `order(lane)` is LANE_BYTES() with the eight places. */
#define LANES_REORDER(word, order)                                                                 \
    ((lane_word)VECTOR_PICK(lane_bytes, word, word, EACH_LANE(order)))
#define LANE_BYTES(lane, a, b, c, d, e, f, g, h)                                                   \
    8 * (lane) + (a), 8 * (lane) + (b), 8 * (lane) + (c), 8 * (lane) + (d), 8 * (lane) + (e),      \
        8 * (lane) + (f), 8 * (lane) + (g), 8 * (lane) + (h)

/* Makes the compiler produce a word in a register, here: it can neither postpone the work nor turn
 * a loop of copies into a slow string instruction. */
ALWAYS_INLINE lane_word lanes_in_register(lane_word word) {
#ifndef MPCBENCH_EMULATED_SIMD
    __asm__ volatile("" : "+" LANES_REGISTER(word));
#endif
    return word;
}

/* first, first + 1, ... */
ALWAYS_INLINE lane_word lanes_counting_from(uint64_t first) {
#define LANE_INDEX(lane) (lane)
    return (lane_word){EACH_LANE(LANE_INDEX)} + first;
}

/* All ones in the lanes that hold `value`. For public words only. */
ALWAYS_INLINE lane_word lanes_equal(lane_word word, uint64_t value) {
    return (lane_word)(word == (lane_word){0} + value);
}

/* Reverses the eight bytes of each lane. */
ALWAYS_INLINE lane_word lanes_swap_bytes(lane_word word) {
#define REVERSED_BYTES(lane) LANE_BYTES(lane, 7, 6, 5, 4, 3, 2, 1, 0)
    return LANES_REORDER(word, REVERSED_BYTES);
}

/* The even bytes of each lane go to its lower half, and the odd ones to its upper half. */
ALWAYS_INLINE lane_word lanes_separate_bytes(lane_word word) {
#define SEPARATED_BYTES(lane) LANE_BYTES(lane, 0, 2, 4, 6, 1, 3, 5, 7)
    return LANES_REORDER(word, SEPARATED_BYTES);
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
    LANES_EXCHANGES(EXCHANGE)
#undef EXCHANGE
#undef INDICES
}

#endif
