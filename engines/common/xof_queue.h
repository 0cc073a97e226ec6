/* Independent hashes, each on a group of lanes, which a back end may put off to do several at once.
 *
 *     xof_queue_init(queue);
 *     for (each hash) {
 *         struct xof_lanes *xof = xof_queue_start(queue, active);
 *         ... absorb as in xof_lanes.h ...
 *         xof_queue_output(queue, xof, out, words);
 *     }
 *     xof_queue_flush(queue);
 *
 * Input is taken at once, but `out` is written at any time up to the flush. Runs of a multiple of
 * XOF_QUEUE_LENGTH hashes are the cheapest. A queue holds secrets, so keep it in the workspace. */
#ifndef XOF_QUEUE_H
#define XOF_QUEUE_H

#include "xof_lanes.h"

#if XOF_SLICED

#include "keccak_sliced.h"

#define XOF_QUEUE_LENGTH SLICED_GROUPS

struct xof_output {
    lane_word *out;
    size_t words;
    bool is_swapped;
};

struct xof_queue {
    struct sliced_state sliced;
    struct xof_lanes sponges[XOF_QUEUE_LENGTH]; /* they lack the padding's last bit */
    struct xof_output outputs[XOF_QUEUE_LENGTH];
    size_t count;
};

ALWAYS_INLINE void xof_queue_init(struct xof_queue *queue) {
    queue->count = 0;
}

#define xof_queue_flush ENGINE_NAMESPACE(xof_queue_flush)
void xof_queue_flush(struct xof_queue *queue);

ALWAYS_INLINE struct xof_lanes *xof_queue_start(struct xof_queue *queue, unsigned active) {
    struct xof_lanes *xof = &queue->sponges[queue->count];
    xof_lanes_init(xof, active);
    return xof;
}

ALWAYS_INLINE void xof_queue_add(struct xof_queue *queue, struct xof_lanes *xof,
                                 struct xof_output output) {
    xof_lanes_end_message(xof);
    queue->outputs[queue->count] = output;
    if (++queue->count == XOF_QUEUE_LENGTH) {
        xof_queue_flush(queue);
    }
}

/* Ends the input of the hash that was started last, and asks for whole words of output. */
ALWAYS_INLINE void xof_queue_output(struct xof_queue *queue, struct xof_lanes *xof, lane_word *out,
                                    size_t words) {
    xof_queue_add(queue, xof, (struct xof_output){out, words, false});
}

/* The same, with the bytes of each word reversed. */
ALWAYS_INLINE void xof_queue_output_swapped(struct xof_queue *queue, struct xof_lanes *xof,
                                            lane_word *out, size_t words) {
    xof_queue_add(queue, xof, (struct xof_output){out, words, true});
}

#else

#define XOF_QUEUE_LENGTH 1

struct xof_queue {
    struct xof_lanes sponge;
};

ALWAYS_INLINE void xof_queue_init(struct xof_queue *queue) {
    (void)queue;
}

ALWAYS_INLINE void xof_queue_flush(struct xof_queue *queue) {
    (void)queue;
}

ALWAYS_INLINE struct xof_lanes *xof_queue_start(struct xof_queue *queue, unsigned active) {
    xof_lanes_init(&queue->sponge, active);
    return &queue->sponge;
}

ALWAYS_INLINE void xof_queue_output(struct xof_queue *queue, struct xof_lanes *xof, lane_word *out,
                                    size_t words) {
    (void)queue;
    xof_lanes_output(xof, out, words);
}

ALWAYS_INLINE void xof_queue_output_swapped(struct xof_queue *queue, struct xof_lanes *xof,
                                            lane_word *out, size_t words) {
    (void)queue;
    xof_lanes_output_swapped(xof, out, words);
}

#endif
#endif
