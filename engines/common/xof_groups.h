/* Up to XOF_GROUPS sponges of xof_lanes.h in step, for long inputs: init, absorb any number of
 * times, output. Each group's string starts `stride` bytes after that of the one before, and all
 * have one length. Short inputs are cheaper in xof_queue.h. Keep the sponges in the workspace. */
#ifndef XOF_GROUPS_H
#define XOF_GROUPS_H

#include "xof_lanes.h"

#if XOF_SLICED

#include "keccak_sliced.h"

#define XOF_GROUPS SLICED_GROUPS

struct xof_groups {
    union {
        struct sliced_state sliced;
        struct xof_lanes few[FEWEST_SLICED_GROUPS - 1];
    };
    lane_word partial[XOF_GROUPS]; /* the word that `offset` is inside, not yet sliced */
    unsigned offset;
    unsigned count;
    unsigned active;
};

/* `count` groups, at least one, of whose lanes `active` carry work in all. */
#define xof_groups_init ENGINE_NAMESPACE(xof_groups_init)
void xof_groups_init(struct xof_groups *xof, unsigned count, unsigned active);

/* `length` bytes. Spare bytes of the last word are ignored. */
#define xof_groups_absorb ENGINE_NAMESPACE(xof_groups_absorb)
void xof_groups_absorb(struct xof_groups *xof, const lane_word *in, size_t stride, size_t length);

/* The same from words whose bytes are reversed. */
#define xof_groups_absorb_swapped ENGINE_NAMESPACE(xof_groups_absorb_swapped)
void xof_groups_absorb_swapped(struct xof_groups *xof, const lane_word *in, size_t stride,
                               size_t length);

#define xof_groups_output ENGINE_NAMESPACE(xof_groups_output)
void xof_groups_output(struct xof_groups *xof, lane_word *out, size_t stride, size_t words);

#else

#define XOF_GROUPS 1

struct xof_groups {
    struct xof_lanes only;
};

ALWAYS_INLINE void xof_groups_init(struct xof_groups *xof, unsigned count, unsigned active) {
    (void)count;
    xof_lanes_init(&xof->only, active);
}

ALWAYS_INLINE void xof_groups_absorb(struct xof_groups *xof, const lane_word *in, size_t stride,
                                     size_t length) {
    (void)stride;
    xof_lanes_absorb(&xof->only, in, length);
}

ALWAYS_INLINE void xof_groups_absorb_swapped(struct xof_groups *xof, const lane_word *in,
                                             size_t stride, size_t length) {
    (void)stride;
    xof_lanes_absorb_swapped_bytes(&xof->only, in, length);
}

ALWAYS_INLINE void xof_groups_output(struct xof_groups *xof, lane_word *out, size_t stride,
                                     size_t words) {
    (void)stride;
    xof_lanes_output(&xof->only, out, words);
}

#endif
#endif
