/* Lane order: XOF_LANES byte strings side by side, so that word k of each is in `lane_word` k.
 * The operators of C apply to every lane at once, with a scalar or a `lane_word` on the right.
 *
 * backend.h is the header of one folder of backends/, which the build puts on the include path. It
 * takes `lane_word` and its operations from lanes_scalar.h or lanes_vector.h. Its folder supplies
 * permute_lanes() if it has several lanes, and it may define:
 *
 *     BACKEND_KECCAK       its folder also supplies Keccak's permute_one()
 *     BACKEND_HARAKA       its folder supplies both of Haraka's permutations
 *     BACKEND_INTERLEAVED  its Keccak keeps a state bit-interleaved, behind interleaved_*()
 *     BACKEND_SLICED       its keccak_sliced.h permutes several groups of lanes at once
 *     BACKEND_GADGETS      its folder supplies the parts of masking/gadgets.c that see both shares
 */
#ifndef LANES_H
#define LANES_H

#include "backend.h"

ALWAYS_INLINE lane_word lanes_broadcast(uint64_t value) {
    const lane_word zero = {0};
    return zero + value;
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
