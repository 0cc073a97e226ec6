/* How much streamed.h keeps between the prover's moves. Macros only, for api.h.
 *
 *     STREAMED_KEEP_BYTES   room for results that would otherwise be computed again
 *     STREAMED_BATCH_BYTES  Picnic1, optional: room to simulate several repetitions at once
 *     STREAMED_SPARE_BYTES  Picnic2 and Picnic3, optional: the most to keep beside Merkle leaves
 *     STREAMED_TAPE_BYTES   Picnic2 and Picnic3: room for the tapes of one instance */
#ifndef PICNIC_STREAMED_SIZE_H
#define PICNIC_STREAMED_SIZE_H

#include "params.h"

/* How many of `count` items fit. */
#define KEPT_COUNT(count, item_bytes)                                                              \
    ((STREAMED_KEEP_BYTES) / (item_bytes) < (count) ? (STREAMED_KEEP_BYTES) / (item_bytes)         \
                                                    : (count))

/* A masked prover has two shares of each secret. */
#ifdef PICNIC_MASKED
#define KEPT_SHARES 2
#else
#define KEPT_SHARES 1
#endif

#if PICNIC_SCHEME == 1
#define KEPT_ITEM_BYTES (3 * DIGEST_BYTES + 2 * TRANSCRIPT_BYTES + BLOCK_BYTES)
#define KEPT_ITEMS KEPT_COUNT(PICNIC_REPETITIONS, KEPT_ITEM_BYTES)
#define KEPT_OTHER_BYTES 0
#else
#include "streamed_kkw_size.h"
#endif

/* Beside those: a sponge, the salt and the root seed, the key, and the statement. */
#define PROVER_STATE_BYTES                                                                         \
    (512 + 1ULL * (KEPT_ITEMS + 1) * KEPT_ITEM_BYTES + KEPT_OTHER_BYTES +                          \
     KEPT_SHARES * 8 * (4 * BLOCK_WORDS + LOWMC_ROUNDS * LAYER_WORDS))

#endif
