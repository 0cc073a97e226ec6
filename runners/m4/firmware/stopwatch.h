/* DWT's 32-bit cycle counter, extended to 64 bits without an interrupt: TIM2 counts the same clock
 * coarsely, and says how often DWT wrapped. */
#ifndef MPCBENCH_STOPWATCH_H
#define MPCBENCH_STOPWATCH_H

#include <stdint.h>

#define STOPWATCH_COARSE_SHIFT 16

struct instant {
    uint32_t cycles;
    uint32_t coarse;
};

/* Called before every measurement, since a probe that detaches may switch DWT off. */
void stopwatch_start(void);

struct instant stopwatch_read(void);

static inline uint64_t stopwatch_coarse_between(struct instant start, struct instant end) {
    return (uint64_t)(end.coarse - start.coarse) << STOPWATCH_COARSE_SHIFT;
}

/* The count nearest to the coarse one that has DWT's low 32 bits. */
static inline uint64_t stopwatch_between(struct instant start, struct instant end) {
    const uint64_t coarse = stopwatch_coarse_between(start, end);
    return coarse + (uint64_t)(int64_t)(int32_t)(end.cycles - start.cycles - (uint32_t)coarse);
}

#endif
