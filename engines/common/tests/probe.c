/* Gives the tests, through ctypes, the parts of the shared code that are inline or sized by the
 * build. Lane strings lie end to end. */
#include "constant_time.h"
#include "workspace.h"
#include "xof_groups.h"
#include "xof_queue.h"

#define LONGEST 1024
#define STRIDE ((size_t)4096)
#define MOST_JOBS 9
#define INLINE_LENGTH 27 /* constant lengths take a path of their own */

enum route { ROUTE_EACH, ROUTE_WORDS, ROUTE_SHARED, ROUTE_U16 };

struct step {
    unsigned route;
    unsigned length;
};

static unsigned permutations;

void mpcbench_hash_begin(void) {}

void mpcbench_hash_end(unsigned count) {
    permutations += count;
}

unsigned probe_single(uint8_t *out, const struct step *reads, size_t read_count, const uint8_t *in,
                      const struct step *writes, size_t write_count) {
    struct xof xof;
    permutations = 0;
    xof_init(&xof);
    for (size_t i = 0; i < write_count; in += writes[i++].length) {
        if (writes[i].route == ROUTE_U16) {
            xof_absorb_u16(&xof, (uint32_t)load_short(in, 2));
        } else {
            xof_absorb(&xof, in, writes[i].length);
        }
    }
    xof_finish(&xof);
    for (size_t i = 0; i < read_count; out += reads[i++].length) {
        xof_squeeze(&xof, out, reads[i].length);
    }
    return permutations;
}

static void absorb_step(struct xof_lanes *xof, struct step step, const uint8_t *in, size_t stride) {
    lane_word words[LONGEST / 8];
    const uint8_t *strings[XOF_LANES];
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        strings[lane] = in + lane * stride;
    }
    /* Seven bytes too many, which the sponge must ignore. */
    lanes_from_strided(words, in, stride, step.length + 7, XOF_LANES);
    if (step.route == ROUTE_EACH) {
        xof_lanes_absorb_each(xof, strings, step.length);
    } else if (step.route == ROUTE_WORDS && step.length == INLINE_LENGTH) {
        xof_lanes_absorb(xof, words, INLINE_LENGTH);
    } else if (step.route == ROUTE_SHARED && step.length == INLINE_LENGTH) {
        xof_lanes_absorb_shared(xof, in, INLINE_LENGTH);
    } else if (step.route == ROUTE_WORDS) {
        xof_lanes_absorb(xof, words, step.length);
    } else if (step.route == ROUTE_SHARED) {
        xof_lanes_absorb_shared(xof, in, step.length);
    } else {
        xof_lanes_absorb_u16(xof, words[0]);
    }
}

unsigned probe_lanes(uint8_t *out, const struct step *reads, size_t read_count, const uint8_t *in,
                     const struct step *writes, size_t write_count, size_t stride,
                     unsigned active) {
    struct xof_lanes xof;
    permutations = 0;
    xof_lanes_init(&xof, active);
    for (size_t i = 0; i < write_count; in += writes[i++].length) {
        absorb_step(&xof, writes[i], in, stride);
    }
    xof_lanes_finish(&xof);
    for (size_t i = 0; i < read_count; out += reads[i++].length) {
        if (reads[i].route == ROUTE_EACH) {
            uint8_t *strings[XOF_LANES];
            for (unsigned lane = 0; lane < XOF_LANES; lane++) {
                strings[lane] = out + lane * stride;
            }
            xof_lanes_squeeze_each(&xof, strings, reads[i].length);
        } else {
            lane_word words[LONGEST / 8];
            if (reads[i].length == INLINE_LENGTH) {
                xof_lanes_squeeze(&xof, words, INLINE_LENGTH);
            } else {
                xof_lanes_squeeze(&xof, words, reads[i].length);
            }
            lanes_to_strided(out, stride, words, reads[i].length, XOF_LANES);
        }
    }
    return permutations;
}

struct job {
    unsigned length;
    unsigned words;
    unsigned is_swapped;
    unsigned active;
};

/* Each job has XOF_LANES strings of input, and LONGEST bytes of output for each. */
unsigned probe_queue(uint8_t *out, const struct job *jobs, size_t count, const uint8_t *in) {
    static struct xof_queue queue;
    static lane_word outputs[MOST_JOBS][LONGEST / 8];
    permutations = 0;
    memset(&queue, 0xA5, sizeof queue);
    memset(outputs, 0, sizeof outputs);
    xof_queue_init(&queue);
    for (size_t i = 0; i < count; in += (size_t)XOF_LANES * LONGEST, i++) {
        struct xof_lanes *xof = xof_queue_start(&queue, jobs[i].active);
        absorb_step(xof, (struct step){ROUTE_WORDS, jobs[i].length}, in, LONGEST);
        if (jobs[i].is_swapped) {
            xof_queue_output_swapped(&queue, xof, outputs[i], jobs[i].words);
        } else {
            xof_queue_output(&queue, xof, outputs[i], jobs[i].words);
        }
    }
    xof_queue_flush(&queue);
    for (size_t i = 0; i < count; out += (size_t)XOF_LANES * LONGEST, i++) {
        lanes_to_strided(out, LONGEST, outputs[i], LONGEST, XOF_LANES);
    }
    return permutations;
}

/* Strings are STRIDE bytes apart, in and out. A route other than ROUTE_WORDS absorbs swapped. */
unsigned probe_groups(uint8_t *out, size_t words, const uint8_t *in, const struct step *writes,
                      size_t write_count, unsigned count) {
    static struct xof_groups xof;
    static lane_word strings[XOF_GROUPS][LONGEST / 8];
    permutations = 0;
    memset(&xof, 0xA5, sizeof xof);
    xof_groups_init(&xof, count, count * XOF_LANES);
    for (size_t i = 0; i < write_count; in += writes[i++].length) {
        for (size_t group = 0; group < count; group++) {
            lanes_from_strided(strings[group], in + group * XOF_LANES * STRIDE, STRIDE, LONGEST,
                               XOF_LANES);
            for (size_t k = 0; writes[i].route != ROUTE_WORDS && k < LONGEST / 8; k++) {
                strings[group][k] = lanes_swap_bytes(strings[group][k]);
            }
        }
        if (writes[i].route == ROUTE_WORDS) {
            xof_groups_absorb(&xof, strings[0], sizeof strings[0], writes[i].length);
        } else {
            xof_groups_absorb_swapped(&xof, strings[0], sizeof strings[0], writes[i].length);
        }
    }
    xof_groups_output(&xof, strings[0], sizeof strings[0], words);
    for (size_t group = 0; group < count; group++) {
        lanes_to_strided(out + group * XOF_LANES * STRIDE, STRIDE, strings[group], 8 * words,
                         XOF_LANES);
    }
    return permutations;
}

/* Writes whole words, so that the spare bytes show. */
void probe_extract(uint8_t *out, const uint8_t *in, size_t stride, size_t offset, size_t length,
                   unsigned count) {
    lane_word words[LONGEST / 8];
    lane_word part[LONGEST / 8];
    lanes_from_strided(words, in, stride, offset + length, count);
    lanes_extract(part, words, offset, length);
    lanes_to_strided(out, stride, part, ROUND_UP(length, 8), count);
}

int probe_equal(const uint8_t *left, const uint8_t *right, size_t length) {
    return ct_equal(left, right, length);
}

int probe_ceil_log2(int value) {
    return CEIL_LOG2(value);
}

int probe_impossible_workspace(void) {
    struct enormous {
        uint8_t bytes[(size_t)1 << 60];
    };
    WORKSPACE_ACQUIRE(struct enormous, workspace);
    if (workspace == NULL) {
        return ENGINE_OUT_OF_MEMORY;
    }
    WORKSPACE_RELEASE(workspace);
    return ENGINE_OK;
}
