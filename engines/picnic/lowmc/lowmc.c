/* The linear part of LowMC on a batch, with the tables of lowmc_tables.h.
 *
 * References: "The Picnic Signature Algorithm: Specification", version 3.0, section 6.4; Albrecht,
 * Rechberger, Schneider, Tiessen and Zohner, "Ciphers for MPC and FHE", Eurocrypt 2015. */
#include "lowmc.h"

#include MATRIX_KERNEL

/* `strings` holds one string of `bytes` bytes for each group, end to end in whole words. */
ALWAYS_INLINE void add_strings(byte_slice *restrict out, const lane_word *restrict strings,
                               size_t bytes) {
    const size_t words = WORDS_FOR_BYTES(bytes);
    UNROLLED_WORDS
    for (size_t index = 0; index < words; index++) {
        lane_word column[SLICE_GROUPS];
        byte_slice slices[8];
        UNROLLED
        for (size_t group = 0; group < SLICE_GROUPS; group++) {
            column[group] = strings[group * words + index];
        }
        slice_from_words(slices, column);
        UNROLLED
        for (size_t byte = 0; byte < 8; byte++) {
            if (8 * index + byte < bytes) {
                out[8 * index + byte] ^= slices[byte];
            }
        }
    }
}

ALWAYS_INLINE void get_strings(lane_word *restrict strings, const byte_slice *restrict in,
                               size_t bytes) {
    const size_t words = WORDS_FOR_BYTES(bytes);
    UNROLLED_WORDS
    for (size_t index = 0; index < words; index++) {
        lane_word column[SLICE_GROUPS];
        byte_slice slices[8];
        UNROLLED
        for (size_t byte = 0; byte < 8; byte++) {
            slices[byte] = 8 * index + byte < bytes ? in[8 * index + byte] : (byte_slice){0};
        }
        slice_to_words(column, slices);
        UNROLLED
        for (size_t group = 0; group < SLICE_GROUPS; group++) {
            strings[group * words + index] = column[group];
        }
    }
}

static NEVER_INLINE void add_block(byte_slice *out, const struct lowmc_run *run) {
    add_strings(out, (const lane_word *)run->block, BLOCK_BYTES);
}

static NEVER_INLINE void get_block(struct lowmc_run *run, const byte_slice *in) {
    get_strings((lane_word *)run->block, in, BLOCK_BYTES);
}

static NEVER_INLINE void add_square_product(byte_slice *out, size_t table, const byte_slice *in) {
    slice_multiply_add(out, BLOCK_BYTES, table, in, BLOCK_BYTES);
}

/* Sets one half of `state_and_key` from `block`, and the other to its product with a table. */
static void start_from(struct lowmc_run *run, unsigned groups, byte_slice *given, size_t table,
                       byte_slice *product) {
    for (unsigned group = groups; group < SLICE_GROUPS; group++) {
        bits_clear(run->block[group], BLOCK_WORDS);
    }
    clear_slices(run->state_and_key, (size_t)2 * BLOCK_BYTES);
    add_block(given, run);
    add_square_product(product, table, given);
}

void lowmc_start(struct lowmc_run *run, unsigned groups) {
    start_from(run, groups, run->state_and_key + BLOCK_BYTES, TABLE_START, run->state_and_key);
}

void lowmc_finish(struct lowmc_run *run) {
    get_block(run, run->state_and_key);
}

#if LOWMC_REDUCED

void lowmc_read(struct lowmc_run *run, size_t round) {
    clear_slices(run->spare, LAYER_BYTES);
    slice_multiply_add(run->spare, LAYER_BYTES, TABLE_READ(round), run->state_and_key,
                       (size_t)2 * BLOCK_BYTES);
    get_strings((lane_word *)run->layer, run->spare, LAYER_BYTES);
}

void lowmc_advance(struct lowmc_run *run, size_t round) {
    clear_slices(run->spare, LAYER_BYTES);
    add_strings(run->spare, (const lane_word *)run->layer, LAYER_BYTES);
    slice_multiply_add(run->state_and_key, BLOCK_BYTES, TABLE_INJECT(round), run->spare,
                       LAYER_BYTES);
}

#else

/* Leaves table * (state | key) in `spare`. */
static NEVER_INLINE void round_product(struct lowmc_run *run, size_t table) {
    clear_slices(run->spare, BLOCK_BYTES);
    slice_multiply_add(run->spare, BLOCK_BYTES, table, run->state_and_key, (size_t)2 * BLOCK_BYTES);
}

void lowmc_read(struct lowmc_run *run, size_t round) {
    (void)round;
    get_strings((lane_word *)run->layer, run->state_and_key, LAYER_BYTES);
}

void lowmc_advance(struct lowmc_run *run, size_t round) {
    for (size_t group = 0; group < SLICE_GROUPS; group++) {
        lane_word shift[LAYER_WORDS];
        sbox_gates_to_shift(shift, run->layer[group]);
        UNROLLED_WORDS
        for (size_t index = 0; index < LAYER_WORDS; index++) {
            run->layer[group][index] = shift[index];
        }
    }
    add_strings(run->state_and_key, (const lane_word *)run->layer, LAYER_BYTES);
    round_product(run, TABLE_ROUND(round));
    memcpy(run->state_and_key, run->spare, sizeof run->spare);
}

#endif

#if PICNIC_SCHEME == 3

void lowmc_start_backwards(struct lowmc_run *run, unsigned groups) {
    byte_slice *key = run->state_and_key + BLOCK_BYTES;
    start_from(run, groups, run->state_and_key, TABLE_START_INVERSE, key);
    get_block(run, key);
}

void lowmc_step_back(struct lowmc_run *run, size_t round) {
    clear_slices(run->state_and_key, BLOCK_BYTES);
    add_block(run->state_and_key, run);
    round_product(run, TABLE_ROUND_INVERSE(round));
    get_block(run, run->spare);
}

#if LAYER_BITS < LOWMC_BITS
void lowmc_add_block(struct lowmc_run *run) {
    add_block(run->state_and_key, run);
}
#endif

#endif
