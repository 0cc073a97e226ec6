/* SUPERCOP's sizes. Harnesses include this, so it stands alone; sign.c checks it against params.h.
 */
#ifndef BISCUIT_API_H
#define BISCUIT_API_H

#include "mpcbench_config.h"

#define BISCUIT_POWERS_BELOW(v, k)                                                                 \
    (((v) > (1 << (k))) + ((v) > (2 << (k))) + ((v) > (4 << (k))) + ((v) > (8 << (k))))
#define BISCUIT_LOG2(v)                                                                            \
    (BISCUIT_POWERS_BELOW(v, 0) + BISCUIT_POWERS_BELOW(v, 4) + BISCUIT_POWERS_BELOW(v, 8) +        \
     BISCUIT_POWERS_BELOW(v, 12))
#define BISCUIT_PACKED(count) ((1LL * BISCUIT_LOG2(BISCUIT_Q) * (count) + 7) / 8)

#define CRYPTO_ALGNAME "biscuit"

#define CRYPTO_PUBLICKEYBYTES (BISCUIT_LAMBDA / 8 + BISCUIT_PACKED(BISCUIT_EQUATIONS))
#if BISCUIT_COMPACT_SK
#define CRYPTO_SECRETKEYBYTES (BISCUIT_LAMBDA / 4)
#else
#define CRYPTO_SECRETKEYBYTES                                                                      \
    (BISCUIT_LAMBDA / 8 +                                                                          \
     BISCUIT_PACKED(BISCUIT_UNKNOWNS + (2 + BISCUIT_HYPERCUBE) * BISCUIT_EQUATIONS))
#endif
#define CRYPTO_BYTES                                                                               \
    (BISCUIT_LAMBDA / 8 * (6 + BISCUIT_REPETITIONS * (BISCUIT_LOG2(BISCUIT_PARTIES) + 2)) +        \
     BISCUIT_PACKED(BISCUIT_REPETITIONS * (BISCUIT_UNKNOWNS + 2 * BISCUIT_EQUATIONS)))

#endif
