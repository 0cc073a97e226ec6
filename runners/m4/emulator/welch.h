/* Welch's t-test between two groups of traces, in memory that does not grow with their number. */
#ifndef WELCH_H
#define WELCH_H

#include <stddef.h>
#include <stdint.h>

enum { WELCH_BLOCK = 64 };

/* Samples are at most 32, so these are exact for four million traces. */
struct welch_sums {
    uint32_t samples[WELCH_BLOCK], squares[WELCH_BLOCK];
};

struct welch {
    size_t blocks;
    uint32_t traces[2];
    struct welch_sums *sums[2];
};

/* Forgets all traces. Those to come are read in whole blocks, so need room up to the next. */
void welch_start(struct welch *test, size_t samples);
void welch_add(struct welch *test, unsigned group, const uint8_t *trace);

/* Of group 0 less group 1: infinite for unequal constants, and 0 until each has two traces. */
float welch_t(const struct welch *test, size_t sample);

#endif
