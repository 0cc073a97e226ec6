/* A bound on the prover_state of stored.h, for api.h. */
#ifndef PICNIC_STORED_SIZE_H
#define PICNIC_STORED_SIZE_H

#include "params.h"

#if PICNIC_SCHEME == 1
#define PROVER_STATE_BYTES                                                                         \
    (SALT_BYTES + 3ULL * PICNIC_REPETITIONS *                                                      \
                      (SEED_BYTES + DIGEST_BYTES + TRANSCRIPT_BYTES + BLOCK_BYTES +                \
                       PICNIC_UNRUH * UNRUH_BYTES))
#else
/* A record for each instance, rounded up to the widest group, and the two trees. */
#define PROVER_STATE_BYTES                                                                         \
    (SALT_BYTES +                                                                                  \
     8ULL * (PICNIC_INSTANCES + 7) *                                                               \
         (BLOCK_WORDS + PICNIC_WORDS(AUX_BITS) + 1 + 2 * LOWMC_ROUNDS * LAYER_WORDS) +             \
     ((1ULL << INSTANCE_DEPTH) + PICNIC_INSTANCES) * (SEED_BYTES + DIGEST_BYTES))
#endif

#endif
