/* `lane_word` for a back end with one lane. lanes_vector.h describes the operations. */
#ifndef LANES_SCALAR_H
#define LANES_SCALAR_H

#include "bits.h"

#define XOF_LANES 1
typedef uint64_t lane_word;

#define SLICE_GROUPS 1
typedef uint8_t byte_slice;

#define LANE(word, lane) (*((void)(lane), &(word)))

ALWAYS_INLINE lane_word lanes_in_register(lane_word word) {
    return word;
}

ALWAYS_INLINE lane_word lanes_counting_from(uint64_t first) {
    return first;
}

ALWAYS_INLINE lane_word lanes_equal(lane_word word, uint64_t value) {
    return word == value ? UINT64_MAX : 0;
}

ALWAYS_INLINE lane_word lanes_swap_bytes(lane_word word) {
    return __builtin_bswap64(word);
}

ALWAYS_INLINE lane_word lanes_separate_bytes(lane_word word) {
    lane_word change = (word ^ word >> 8) & 0x0000FF000000FF00;
    word = word ^ change ^ change << 8;
    change = (word ^ word >> 16) & 0x00000000FFFF0000;
    return word ^ change ^ change << 16;
}

#endif
