/* The randomness of measured calls: SplitMix64. It is no cryptographic generator, and so cheap
 * that a figure is the engine's and not its random source's. Measured keys are thrown away. */
#ifndef MPCBENCH_SEEDED_H
#define MPCBENCH_SEEDED_H

#include <stddef.h>
#include <stdint.h>

struct mpcbench_seeded {
    uint64_t state;
};

/* A sample starts its own stream, so its bytes do not depend on what ran before it. */
void mpcbench_seeded_start(struct mpcbench_seeded *generator, uint64_t seed, uint64_t stream);
void mpcbench_seeded_draw(struct mpcbench_seeded *generator, uint8_t *out, size_t length);
void mpcbench_seeded_draw_words(struct mpcbench_seeded *generator, uint32_t *words, size_t count);

#endif
