#include "xof_groups.h"

#if XOF_SLICED

#define OF_GROUP(first, group, stride) ((first) + (group) * ((stride) / sizeof(lane_word)))

static bool is_sliced(const struct xof_groups *xof) {
    return xof->count >= FEWEST_SLICED_GROUPS;
}

void xof_groups_init(struct xof_groups *xof, unsigned count, unsigned active) {
    xof->count = count;
    if (!is_sliced(xof)) {
        /* The profile only adds them up, so the first may stand for all active lanes. */
        for (unsigned group = 0; group < count; group++) {
            xof_lanes_init(&xof->few[group], group == 0 ? active : 0);
        }
        return;
    }
    sliced_clear(&xof->sliced, 0);
    memset(xof->partial, 0, sizeof xof->partial);
    xof->offset = 0;
    xof->active = active;
}

ALWAYS_INLINE void next_block(struct xof_groups *xof, size_t wanted) {
    PROFILE_HASH_BEGIN();
    permute_sliced(&xof->sliced, wanted);
    PROFILE_HASH_END(xof->active);
}

ALWAYS_INLINE void add_word(struct xof_groups *xof, size_t at, lane_word words[XOF_GROUPS]) {
    slice(words);
    UNROLLED
    for (size_t quarter = 0; quarter < SLICED_GROUPS; quarter++) {
        xof->sliced.current.word[at][quarter] ^= words[quarter];
    }
}

/* The first `length` bytes of one word of each group. Idle groups repeat the first. */
ALWAYS_INLINE void absorb_word(struct xof_groups *restrict xof, const lane_word *in, size_t stride,
                               bool is_swapped, unsigned length) {
    const unsigned used = xof->offset % 8;
    const bool is_filled = used + length >= 8;
    lane_word words[XOF_GROUPS];
    UNROLLED
    for (size_t group = 0; group < XOF_GROUPS; group++) {
        lane_word word = *OF_GROUP(in, group < xof->count ? group : 0, stride);
        word = (is_swapped ? lanes_swap_bytes(word) : word) & first_bytes_mask(length);
        words[group] = xof->partial[group] | word << (8 * used);
        xof->partial[group] = is_filled ? word >> 8 >> (56 - 8 * used) : words[group];
    }
    if (is_filled) {
        add_word(xof, xof->offset / 8, words);
    }
    xof->offset += length;
    if (xof->offset >= XOF_RATE) {
        next_block(xof, XOF_STATE_WORDS);
        xof->offset -= XOF_RATE;
    }
}

ALWAYS_INLINE void absorb_sliced(struct xof_groups *restrict xof, const lane_word *in,
                                 size_t stride, bool is_swapped, size_t length) {
    for (size_t k = 0; k < length / 8; k++) {
        absorb_word(xof, in + k, stride, is_swapped, 8);
    }
    if (length % 8 != 0) {
        absorb_word(xof, in + length / 8, stride, is_swapped, length % 8);
    }
}

void xof_groups_absorb(struct xof_groups *xof, const lane_word *in, size_t stride, size_t length) {
    if (is_sliced(xof)) {
        absorb_sliced(xof, in, stride, false, length);
        return;
    }
    for (unsigned group = 0; group < xof->count; group++) {
        xof_lanes_absorb(&xof->few[group], OF_GROUP(in, group, stride), length);
    }
}

void xof_groups_absorb_swapped(struct xof_groups *xof, const lane_word *in, size_t stride,
                               size_t length) {
    if (is_sliced(xof)) {
        absorb_sliced(xof, in, stride, true, length);
        return;
    }
    for (unsigned group = 0; group < xof->count; group++) {
        xof_lanes_absorb_swapped_bytes(&xof->few[group], OF_GROUP(in, group, stride), length);
    }
}

static void output_sliced(struct xof_groups *xof, lane_word *out, size_t stride, size_t count) {
    lane_word words[XOF_GROUPS];
    UNROLLED
    for (size_t group = 0; group < XOF_GROUPS; group++) {
        words[group] = xof->partial[group] | (uint64_t)XOF_DOMAIN_BYTE << (xof->offset % 8 * 8);
    }
    add_word(xof, xof->offset / 8, words);
    sliced_flip_top_bit(&xof->sliced, XOF_RATE_WORDS - 1);
    for (size_t done = 0; done < count; done += XOF_RATE_WORDS) {
        const size_t left = count - done;
        next_block(xof, left > XOF_RATE_WORDS ? XOF_STATE_WORDS : left);
        for (size_t k = 0; k < MIN_OF(left, XOF_RATE_WORDS); k++) {
            unslice(words, &xof->sliced, k);
            UNROLLED
            for (size_t group = 0; group < XOF_GROUPS; group++) {
                if (group < xof->count) {
                    OF_GROUP(out, group, stride)[done + k] = words[group];
                }
            }
        }
    }
}

void xof_groups_output(struct xof_groups *xof, lane_word *out, size_t stride, size_t words) {
    if (is_sliced(xof)) {
        output_sliced(xof, out, stride, words);
        return;
    }
    for (unsigned group = 0; group < xof->count; group++) {
        xof_lanes_output(&xof->few[group], OF_GROUP(out, group, stride), words);
    }
}

#endif
