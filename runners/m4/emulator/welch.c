#include "welch.h"

#include <math.h>
#include <stdlib.h>

#include "board.h"

void welch_start(struct welch *test, size_t samples) {
    test->blocks = samples / WELCH_BLOCK + 1;
    for (unsigned group = 0; group < 2; group++) {
        free(test->sums[group]);
        test->sums[group] = allocate(test->blocks * sizeof(struct welch_sums));
        test->traces[group] = 0;
    }
}

/* A fixed length and no aliasing let the compiler vectorise this at -O2. */
static void add_block(struct welch_sums *restrict sums, const uint8_t *restrict samples) {
    for (size_t i = 0; i < WELCH_BLOCK; i++) {
        sums->samples[i] += samples[i];
        sums->squares[i] += (uint16_t)(samples[i] * samples[i]);
    }
}

void welch_add(struct welch *test, unsigned group, const uint8_t *trace) {
    struct welch_sums *sums = test->sums[group];
    for (size_t block = 0; block < test->blocks; block++) {
        add_block(&sums[block], trace + block * WELCH_BLOCK);
    }
    test->traces[group]++;
}

float welch_t(const struct welch *test, size_t sample) {
    double means[2];
    double variance_of_difference = 0;
    for (unsigned group = 0; group < 2; group++) {
        const struct welch_sums *sums = &test->sums[group][sample / WELCH_BLOCK];
        const uint64_t count = test->traces[group];
        const uint64_t sum = sums->samples[sample % WELCH_BLOCK];
        if (count < 2) {
            return 0;
        }
        /* In integers, so that a constant has no variance at all. */
        const uint64_t spread = count * sums->squares[sample % WELCH_BLOCK] - sum * sum;
        means[group] = (double)sum / (double)count;
        variance_of_difference += (double)spread / ((double)(count * count) * (double)(count - 1));
    }
    return means[0] == means[1] ? 0 : (float)((means[0] - means[1]) / sqrt(variance_of_difference));
}
