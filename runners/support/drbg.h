/* The generator of NIST's known-answer files: CTR_DRBG of SP 800-90A over AES-256, with no
 * derivation function. It is for test vectors, and makes no attempt at constant time. */
#ifndef MPCBENCH_DRBG_H
#define MPCBENCH_DRBG_H

#include <stddef.h>
#include <stdint.h>

#define MPCBENCH_DRBG_SEED_BYTES 48

struct mpcbench_drbg {
    uint8_t key[32];
    uint8_t counter[16];
};

void mpcbench_drbg_start(struct mpcbench_drbg *drbg, const uint8_t seed[MPCBENCH_DRBG_SEED_BYTES]);

/* Each request ends by changing the key, so two requests differ from one of their joint length. */
void mpcbench_drbg_draw(struct mpcbench_drbg *drbg, uint8_t *out, size_t length);

#endif
