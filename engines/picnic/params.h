/* Every size that follows from the parameters. Macros only, since api.h includes it.
 *
 * Reference: The Picnic Signature Algorithm, specification 3.0 (2.1 for Picnic2). Where it and the
 * official known answers disagree, this engine follows the known answers. */
#ifndef PICNIC_PARAMS_H
#define PICNIC_PARAMS_H

#include "mpcbench_config.h"

#if PICNIC_LEVEL != 1 && PICNIC_LEVEL != 3 && PICNIC_LEVEL != 5
#error "PICNIC_LEVEL must be 1, 3 or 5"
#endif
#if 3 * LOWMC_SBOXES > LOWMC_BITS
#error "LOWMC_SBOXES needs three of the LOWMC_BITS for each S-box"
#endif
#if PICNIC_INTERACTIVE && !PICNIC_HEDGED
#error "PICNIC_INTERACTIVE needs PICNIC_HEDGED: a repeated commitment would reveal the key"
#endif
#if XOF_KIND == 3 && PICNIC_LEVEL != 1
#error "XOF_KIND 3 (Haraka) needs PICNIC_LEVEL 1"
#endif

#define PICNIC_CEILING(count, unit) (((count) + (unit)-1) / (unit))
#define PICNIC_BYTES(bits) PICNIC_CEILING(bits, 8)
#define PICNIC_WORDS(bits) PICNIC_CEILING(bits, 64)
/* ceil(log2(count)) up to 65,536. */
#define PICNIC_LOG2_UP_TO_4(count, unit)                                                           \
    (((count) > (unit)) + ((count) > 2 * (unit)) + ((count) > 4 * (unit)) + ((count) > 8 * (unit)))
#define PICNIC_LOG2(count)                                                                         \
    (PICNIC_LOG2_UP_TO_4(count, 1) + PICNIC_LOG2_UP_TO_4(count, 16) +                              \
     PICNIC_LOG2_UP_TO_4(count, 256) + PICNIC_LOG2_UP_TO_4(count, 4096))

#define SEED_BYTES (12 + 4 * PICNIC_LEVEL)
#define SEED_WORDS (SEED_BYTES / 8)
#define DIGEST_BYTES (2 * SEED_BYTES)
#define DIGEST_WORDS (DIGEST_BYTES / 8)
#define SALT_BYTES 32

#define BLOCK_BYTES PICNIC_BYTES(LOWMC_BITS)
#define BLOCK_WORDS PICNIC_WORDS(LOWMC_BITS)
/* A layer is the part of the block that the S-boxes cover; it has one AND gate for each bit. */
#define LAYER_BITS (3 * LOWMC_SBOXES)
#define LAYER_BYTES PICNIC_BYTES(LAYER_BITS)
#define LAYER_WORDS PICNIC_WORDS(LAYER_BITS)
#define GATE_COUNT (LAYER_BITS * LOWMC_ROUNDS)

#define PUBLIC_KEY_BYTES (1 + 2 * BLOCK_BYTES)
#define SECRET_KEY_BYTES (1 + 3 * BLOCK_BYTES)

#define PICNIC_BY_LEVEL(one, three, five)                                                          \
    (PICNIC_LEVEL == 1 ? (one) : PICNIC_LEVEL == 3 ? (three) : (five))
#define OFFICIAL_PARTIAL_LAYER                                                                     \
    (LOWMC_BITS == 8 * SEED_BYTES && LOWMC_SBOXES == 10 &&                                         \
     LOWMC_ROUNDS == PICNIC_BY_LEVEL(20, 30, 38))
#define OFFICIAL_FULL_LAYER                                                                        \
    (LOWMC_BITS == PICNIC_BY_LEVEL(129, 192, 255) && LAYER_BITS == LOWMC_BITS && LOWMC_ROUNDS == 4)

#if PICNIC_SCHEME == 1

#define TRANSCRIPT_BYTES PICNIC_BYTES(GATE_COUNT)
/* Unruh's value of the first two parties; the third's also covers its key share. */
#define UNRUH_BYTES (SEED_BYTES + TRANSCRIPT_BYTES)
#define CHALLENGE_BYTES PICNIC_BYTES(2 * PICNIC_REPETITIONS)
#define REPETITION_MAX_BYTES                                                                       \
    (DIGEST_BYTES + PICNIC_UNRUH * UNRUH_BYTES + TRANSCRIPT_BYTES + 2 * SEED_BYTES + BLOCK_BYTES)
#define RESPONSE_MAX_BYTES (SALT_BYTES + 1ULL * PICNIC_REPETITIONS * REPETITION_MAX_BYTES)

#if XOF_KIND != 1 || PICNIC_REPETITIONS != PICNIC_BY_LEVEL(219, 329, 438)
#define KEY_ID 0
#elif OFFICIAL_PARTIAL_LAYER
#define KEY_ID (PICNIC_LEVEL + PICNIC_UNRUH)
#elif OFFICIAL_FULL_LAYER && !PICNIC_UNRUH
#define KEY_ID PICNIC_BY_LEVEL(10, 11, 12)
#else
#define KEY_ID 0
#endif

#else

#if PICNIC_OPENED >= PICNIC_INSTANCES
#error "PICNIC_OPENED must be less than PICNIC_INSTANCES"
#endif

#if PICNIC_SCHEME == 2
#define TAPE_BITS (LOWMC_BITS + 2 * GATE_COUNT)
#define AUX_BITS GATE_COUNT
#define BROADCAST_BITS (GATE_COUNT + LOWMC_BITS)
#define CHALLENGE_BYTES (4 * PICNIC_OPENED)
#define OFFICIAL_PROOF                                                                             \
    (OFFICIAL_PARTIAL_LAYER && PICNIC_PARTIES == 64 &&                                             \
     PICNIC_INSTANCES == PICNIC_BY_LEVEL(343, 570, 803) &&                                         \
     PICNIC_OPENED == PICNIC_BY_LEVEL(27, 39, 50))
#else
/* The first round covers the whole block, also where the layer is partial. */
#define AUX_BITS (GATE_COUNT + LOWMC_BITS - LAYER_BITS)
#define TAPE_BITS (2 * AUX_BITS)
#define BROADCAST_BITS AUX_BITS
#define CHALLENGE_BYTES DIGEST_BYTES
#define OFFICIAL_PROOF                                                                             \
    (OFFICIAL_FULL_LAYER && PICNIC_PARTIES == 16 &&                                                \
     PICNIC_INSTANCES == PICNIC_BY_LEVEL(250, 419, 601) &&                                         \
     PICNIC_OPENED == PICNIC_BY_LEVEL(36, 52, 68))
#endif

#define AUX_BYTES PICNIC_BYTES(AUX_BITS)
#define BROADCAST_BYTES PICNIC_BYTES(BROADCAST_BITS)
#define PARTY_DEPTH PICNIC_LOG2(PICNIC_PARTIES)
#define INSTANCE_DEPTH PICNIC_LOG2(PICNIC_INSTANCES)
/* A bound on the nodes in an opening of either tree over the instances. */
#define COVER_MAX (PICNIC_OPENED * PICNIC_LOG2(PICNIC_CEILING(PICNIC_INSTANCES, PICNIC_OPENED)))
#define INSTANCE_MAX_BYTES                                                                         \
    (PARTY_DEPTH * SEED_BYTES + AUX_BYTES + BLOCK_BYTES + BROADCAST_BYTES + DIGEST_BYTES)
#define RESPONSE_MAX_BYTES                                                                         \
    (SALT_BYTES + 1ULL * COVER_MAX * (SEED_BYTES + DIGEST_BYTES) +                                 \
     1ULL * PICNIC_OPENED * INSTANCE_MAX_BYTES)

#if OFFICIAL_PROOF && XOF_KIND == 1 && !PICNIC_SEPARATED
#define KEY_ID PICNIC_BY_LEVEL(7, 8, 9)
#else
#define KEY_ID 0
#endif

#endif

#endif
