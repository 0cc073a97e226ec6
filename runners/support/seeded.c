#include "seeded.h"

static uint64_t next(struct mpcbench_seeded *generator) {
    uint64_t z = generator->state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

void mpcbench_seeded_start(struct mpcbench_seeded *generator, uint64_t seed, uint64_t stream) {
    generator->state = seed;
    generator->state = next(generator) ^ stream;
    generator->state = next(generator);
}

void mpcbench_seeded_draw(struct mpcbench_seeded *generator, uint8_t *out, size_t length) {
    uint64_t word = 0;
    for (size_t i = 0; i < length; i++) {
        word = i % 8 == 0 ? next(generator) : word >> 8;
        out[i] = (uint8_t)word;
    }
}

void mpcbench_seeded_draw_words(struct mpcbench_seeded *generator, uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i += 2) {
        const uint64_t pair = next(generator);
        words[i] = (uint32_t)pair;
        if (i + 1 < count) {
            words[i + 1] = (uint32_t)(pair >> 32);
        }
    }
}
