/* How Picnic2 and Picnic3 share out STREAMED_KEEP_BYTES. Macros only, for streamed_size.h.
 *
 * Slicing Picnic2's parties comes first, then the Merkle leaves. Whatever they and an instance's
 * own memory leave over saves the second move some hashing: it holds the seed tree over the
 * instances, whole or not at all, and then the sums of the tapes of as many instances as fit. */
#ifndef PICNIC_STREAMED_KKW_SIZE_H
#define PICNIC_STREAMED_KKW_SIZE_H

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define ROOM_AFTER(room, bytes) ((room) > (bytes) ? (room) - (bytes) : 0)

#define SUM_BYTES (8ULL * KEPT_SHARES * PICNIC_WORDS(TAPE_BITS))

/* A run on slices costs as much for one party as for 32, and about what 15 cost singly. It takes
 * room for itself and for the tapes that fill up the last square. */
#define SLICED_TAPES (32 * PICNIC_CEILING(PICNIC_PARTIES, 32))
#define SLICED_RUN_BYTES (1024 * (BLOCK_WORDS + 1) + (SLICED_TAPES - PICNIC_PARTIES) * SUM_BYTES)
#define SLICES_PARTIES                                                                             \
    (PICNIC_SCHEME == 2 && PICNIC_PARTIES >= 16 && SLICED_RUN_BYTES <= STREAMED_KEEP_BYTES &&      \
     SLICED_TAPES * (SUM_BYTES + 8) <= STREAMED_TAPE_BYTES)
#define KEEPING_BYTES (STREAMED_KEEP_BYTES - (SLICES_PARTIES ? SLICED_RUN_BYTES : 0))

#define KEPT_ITEM_BYTES DIGEST_BYTES
#define KEPT_ITEMS LESSER(KEEPING_BYTES / KEPT_ITEM_BYTES, PICNIC_INSTANCES)

/* A generous estimate of the sponges, the challenge, the tapes and a run of the cipher. */
#define INSTANCE_WORK_BYTES                                                                        \
    (4096 + 8ULL * (COVER_MAX + PICNIC_OPENED) +                                                   \
     LESSER(PICNIC_PARTIES * (SUM_BYTES + 16), STREAMED_TAPE_BYTES) + 4 * SUM_BYTES +              \
     32ULL * KEPT_SHARES * (4 * BLOCK_WORDS + LOWMC_ROUNDS * LAYER_WORDS))
#ifndef STREAMED_SPARE_BYTES
#define STREAMED_SPARE_BYTES STREAMED_KEEP_BYTES
#endif
#define SPARE_BYTES                                                                                \
    LESSER(                                                                                        \
        ROOM_AFTER(KEEPING_BYTES, INSTANCE_WORK_BYTES + 1ULL * PICNIC_INSTANCES * DIGEST_BYTES),   \
        STREAMED_SPARE_BYTES)

/* A pair is the seeds of a node's children. There is one for each inner node, or for each depth. */
#define PAIR_BYTES (8 + 2ULL * KEPT_SHARES * SEED_BYTES)
#define INNER_NODES ((1 << INSTANCE_DEPTH) / 2 - 1 + PICNIC_CEILING(PICNIC_INSTANCES, 2))
#define KEEPS_SEED_TREE (INNER_NODES * PAIR_BYTES <= SPARE_BYTES)
#define KEPT_PAIRS (KEEPS_SEED_TREE ? INNER_NODES : INSTANCE_DEPTH)
#define KEPT_PAIR_BYTES (KEPT_PAIRS * PAIR_BYTES)

#define KEPT_SUMS LESSER(ROOM_AFTER(SPARE_BYTES, KEPT_PAIR_BYTES) / SUM_BYTES, PICNIC_INSTANCES)
/* The sums lie end to end, and C allows no empty array. */
#define KEPT_SUM_WORDS (KEPT_SUMS * PICNIC_WORDS(TAPE_BITS) + 1)

#define KEPT_OTHER_BYTES (KEPT_PAIR_BYTES + 8 * KEPT_SHARES * KEPT_SUM_WORDS)

#endif
