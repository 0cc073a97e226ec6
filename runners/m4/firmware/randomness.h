/* The source behind randombytes. It is always seeded by the runner, so that a run repeats. */
#ifndef MPCBENCH_RANDOMNESS_H
#define MPCBENCH_RANDOMNESS_H

#include <stddef.h>
#include <stdint.h>

#include "drbg.h"

enum generator { GENERATOR_NIST, GENERATOR_SEEDED };

struct seed {
    uint64_t generator;
    union {
        uint8_t nist[MPCBENCH_DRBG_SEED_BYTES];
        struct {
            uint64_t seed, stream;
        } seeded;
    };
};

void randomness_seed(const struct seed *seed);
void randomness_draw(uint8_t *out, size_t length);

/* The bytes that the engine has taken since reset. */
uint64_t randomness_drawn(void);

#endif
