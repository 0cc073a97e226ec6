/* LowMC, on the tables of lowmc_tables.h.
 *
 * References: "The Picnic Signature Algorithm: Specification", version 3.0, section 6.4; Albrecht,
 * Rechberger, Schneider, Tiessen and Zohner, "Ciphers for MPC and FHE", Eurocrypt 2015. */
#include "lowmc.h"

#include "constant_time.h"

#include MATRIX_KERNEL

/* One state as bytes, with room for whole words at the end of each part. */
struct single_run {
    uint8_t state_and_key[BLOCK_BYTES + 8 * BLOCK_WORDS];
    uint8_t spare[8 * BLOCK_WORDS];
};

ALWAYS_INLINE uint64_t word_of(const uint8_t *bytes, size_t index) {
    return __builtin_bswap64(load64(bytes + 8 * index));
}

static void single_start(struct single_run *run, const uint8_t key[BLOCK_BYTES],
                         const uint8_t plaintext[BLOCK_BYTES]) {
    uint8_t *state = run->state_and_key;
    memset(run, 0, sizeof *run);
#if LOWMC_REDUCED
    state_multiply_add(state, BLOCK_BYTES, TABLE_PLAINTEXT, plaintext, BLOCK_BYTES);
#else
    memcpy(state, plaintext, BLOCK_BYTES);
#endif
    if (key != NULL) {
        state_multiply_add(state, BLOCK_BYTES, TABLE_START, key, BLOCK_BYTES);
        memcpy(state + BLOCK_BYTES, key, BLOCK_BYTES);
    }
}

/* Without a key, only the state's half of each table is needed. */
ALWAYS_INLINE void single_read(uint64_t layer[LAYER_WORDS], struct single_run *run, size_t round,
                               size_t in_bytes) {
#if LOWMC_REDUCED
    const uint8_t *inputs = run->spare;
    memset(run->spare, 0, (size_t)8 * LAYER_WORDS);
    state_multiply_add(run->spare, LAYER_BYTES, TABLE_READ(round), run->state_and_key, in_bytes);
#else
    const uint8_t *inputs = run->state_and_key;
    (void)in_bytes;
#endif
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        layer[index] = word_of(inputs, index) ^ lowmc_constants.layer[round][index];
    }
}

ALWAYS_INLINE void single_mix(struct single_run *run, size_t round, size_t in_bytes) {
#if LOWMC_REDUCED
    (void)run, (void)round, (void)in_bytes;
#else
    memset(run->spare, 0, sizeof run->spare);
    state_multiply_add(run->spare, BLOCK_BYTES, TABLE_ROUND(round), run->state_and_key, in_bytes);
    memcpy(run->state_and_key, run->spare, BLOCK_BYTES);
#endif
}

ALWAYS_INLINE void single_sboxes(struct single_run *run, size_t round,
                                 const uint64_t inputs[LAYER_WORDS]) {
    lane_word layer[LAYER_WORDS];
    struct operands operands;
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        layer[index] = lanes_broadcast(inputs[index]);
    }
    sbox_operands(&operands, layer);
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        layer[index] = operands.left[index] & operands.right[index];
    }
#if LOWMC_REDUCED
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        store64(run->spare + 8 * index, __builtin_bswap64(LANE(layer[index], 0)));
    }
    state_multiply_add(run->state_and_key, BLOCK_BYTES, TABLE_INJECT(round), run->spare,
                       LAYER_BYTES);
#else
    (void)round;
    lane_word shift[LAYER_WORDS];
    sbox_gates_to_shift(shift, layer);
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        uint8_t *bytes = run->state_and_key + 8 * index;
        store64(bytes, load64(bytes) ^ __builtin_bswap64(LANE(shift[index], 0)));
    }
#endif
}

ALWAYS_INLINE uint64_t single_output(const struct single_run *run, size_t index) {
    return (word_of(run->state_and_key, index) & bits_mask(LOWMC_BITS, index)) ^
           lowmc_constants.output[index];
}

static void single_round(uint64_t layer[LAYER_WORDS], struct single_run *run, size_t round) {
    single_read(layer, run, round, (size_t)2 * BLOCK_BYTES);
    single_sboxes(run, round, layer);
    single_mix(run, round, (size_t)2 * BLOCK_BYTES);
}

void lowmc_encrypt(uint8_t ciphertext[BLOCK_BYTES], const uint8_t key[BLOCK_BYTES],
                   const uint8_t plaintext[BLOCK_BYTES]) {
    struct single_run run;
    single_start(&run, key, plaintext);
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        uint64_t layer[LAYER_WORDS];
        single_round(layer, &run, round);
    }
    for (size_t index = 0; index < BLOCK_WORDS; index++) {
        store64(run.spare + 8 * index, __builtin_bswap64(single_output(&run, index)));
    }
    memcpy(ciphertext, run.spare, BLOCK_BYTES);
    wipe(&run, sizeof run);
}

void lowmc_trace(uint64_t layers[LOWMC_ROUNDS][LAYER_WORDS], const uint8_t key[BLOCK_BYTES],
                 const uint8_t plaintext[BLOCK_BYTES]) {
    struct single_run run;
    single_start(&run, key, plaintext);
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        single_round(layers[round], &run, round);
    }
    wipe(&run, sizeof run);
}

void lowmc_public_offsets(lowmc_offsets *offsets, const uint8_t plaintext[BLOCK_BYTES]) {
    struct single_run run;
    single_start(&run, NULL, plaintext);
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        single_read(offsets->layer[round], &run, round, BLOCK_BYTES);
        single_mix(&run, round, BLOCK_BYTES);
    }
    for (size_t index = 0; index < BLOCK_WORDS; index++) {
        offsets->output[index] = single_output(&run, index);
    }
}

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
