#include "xof_queue.h"

#if XOF_SLICED

static void run_singly(struct xof_lanes *xof, const struct xof_output *output) {
    xof->state[XOF_RATE_WORDS - 1] ^= XOF_LAST_BIT;
    for (size_t done = 0; done < output->words; done += XOF_RATE_WORDS) {
        xof_lanes_next_block(xof);
        for (size_t k = 0; k < MIN_OF(output->words - done, XOF_RATE_WORDS); k++) {
            const lane_word word = lanes_in_register(xof->state[k]);
            output->out[done + k] = output->is_swapped ? lanes_swap_bytes(word) : word;
        }
    }
}

/* Words that no message has reached are zero, and need no slicing. */
static void slice_sponges(struct xof_queue *queue) {
    lane_word(*const sliced)[SLICED_GROUPS] = queue->sliced.current.word;
    const lane_word *states[SLICED_GROUPS];
    size_t filled = 0;
    UNROLLED
    for (size_t group = 0; group < SLICED_GROUPS; group++) {
        const struct xof_lanes *xof = &queue->sponges[group < queue->count ? group : 0];
        states[group] = xof->state;
        filled = MAX_OF(filled, xof->is_first_block ? xof->offset / 8 + 1 : XOF_STATE_WORDS);
    }
    for (size_t k = 0; k < filled; k++) {
        lane_word words[SLICED_GROUPS];
        UNROLLED
        for (size_t group = 0; group < SLICED_GROUPS; group++) {
            words[group] = states[group][k];
        }
        slice(words);
        UNROLLED
        for (size_t quarter = 0; quarter < SLICED_GROUPS; quarter++) {
            sliced[k][quarter] = words[quarter];
        }
    }
    sliced_clear(&queue->sliced, filled);
    sliced_flip_top_bit(&queue->sliced, XOF_RATE_WORDS - 1);
}

/* Gives each output its part of the block that starts at its word `done`. */
static void unslice_block(const struct xof_queue *queue, size_t done, size_t count) {
    struct xof_output outputs[SLICED_GROUPS];
    UNROLLED
    for (size_t group = 0; group < SLICED_GROUPS; group++) {
        outputs[group] = queue->outputs[group];
    }
    for (size_t k = 0; k < count; k++) {
        lane_word words[SLICED_GROUPS];
        unslice(words, &queue->sliced, k);
        UNROLLED
        for (size_t group = 0; group < SLICED_GROUPS; group++) {
            if (done + k < outputs[group].words) {
                outputs[group].out[done + k] =
                    outputs[group].is_swapped ? lanes_swap_bytes(words[group]) : words[group];
            }
        }
    }
}

#ifdef MPCBENCH_PROFILE
static unsigned lanes_wanting(const struct xof_queue *queue, size_t word) {
    unsigned count = 0;
    for (size_t group = 0; group < queue->count; group++) {
        count += word < queue->outputs[group].words ? queue->sponges[group].active : 0;
    }
    return count;
}
#endif

static void run_sliced(struct xof_queue *queue) {
    size_t longest = 0;
    for (size_t group = 0; group < SLICED_GROUPS; group++) {
        if (group >= queue->count) {
            queue->outputs[group] = (struct xof_output){NULL, 0, false};
        }
        longest = MAX_OF(longest, queue->outputs[group].words);
    }
    slice_sponges(queue);
    for (size_t done = 0; done < longest; done += XOF_RATE_WORDS) {
        const size_t left = longest - done;
        PROFILE_HASH_BEGIN();
        permute_sliced(&queue->sliced, left > XOF_RATE_WORDS ? XOF_STATE_WORDS : left);
        PROFILE_HASH_END(lanes_wanting(queue, done));
        unslice_block(queue, done, MIN_OF(left, XOF_RATE_WORDS));
    }
}

void xof_queue_flush(struct xof_queue *queue) {
    if (queue->count >= FEWEST_SLICED_GROUPS) {
        run_sliced(queue);
    } else {
        for (size_t group = 0; group < queue->count; group++) {
            run_singly(&queue->sponges[group], &queue->outputs[group]);
        }
    }
    queue->count = 0;
}

#endif
