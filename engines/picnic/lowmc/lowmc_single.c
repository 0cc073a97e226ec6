/* LowMC on one state, with the tables of lowmc_tables.h. lowmc.c has the references.
 *
 * A round is one long chain of dependent steps. The key's products depend on none of them, so they
 * are placed where the processor would otherwise wait. */
#include "lowmc.h"

#include "constant_time.h"

#include MATRIX_KERNEL

/* As bytes, with room for whole words. */
struct single_run {
    uint8_t state[8 * BLOCK_WORDS];
    uint8_t sum[8 * (LOWMC_REDUCED ? LAYER_WORDS : BLOCK_WORDS)]; /* a round's product so far */
    const uint8_t *key; /* null to leave out the key and the AND gates */
};

ALWAYS_INLINE uint64_t word_of(const uint8_t *bytes, size_t index) {
    return __builtin_bswap64(load64(bytes + 8 * index));
}

/* Word `index` of a layer that is moved by one or two bits, towards its start or its end. */

ALWAYS_INLINE uint64_t earlier(const uint64_t layer[LAYER_WORDS], size_t index, unsigned bits) {
    return layer[index] << bits | (index + 1 < LAYER_WORDS ? layer[index + 1] >> (64 - bits) : 0);
}

ALWAYS_INLINE uint64_t later(const uint64_t layer[LAYER_WORDS], size_t index, unsigned bits) {
    return layer[index] >> bits | (index > 0 ? layer[index - 1] << (64 - bits) : 0);
}

/* What the boxes of sbox.h give to the state: their gates' results in the reduced form, and
 * otherwise the shift. Each box is worked out at the place of its first bit. */
ALWAYS_INLINE void single_sboxes(uint8_t *out, const uint64_t layer[LAYER_WORDS]) {
    uint64_t results[3][LAYER_WORDS];
    UNROLLED_WORDS
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        const uint64_t firsts = EVERY_THIRD_BIT >> 2 * index % 3 & bits_mask(LAYER_BITS, index);
        const uint64_t c = layer[index] & firsts;
        const uint64_t b = earlier(layer, index, 1) & firsts;
        const uint64_t a = earlier(layer, index, 2);
        results[0][index] = LOWMC_REDUCED ? a & b : a & (b ^ c);
        results[1][index] = LOWMC_REDUCED ? b & c : c & (a ^ b);
        results[2][index] = LOWMC_REDUCED ? c & a : b & c;
        const uint64_t word =
            results[0][index] | later(results[1], index, 1) | later(results[2], index, 2);
        store64(out + 8 * index, load64(out + 8 * index) ^ __builtin_bswap64(word));
    }
}

static NEVER_INLINE void add_square_product(uint8_t *out, size_t table, const uint8_t *in) {
    state_multiply_add(out, BLOCK_BYTES, table, in, BLOCK_BYTES);
}

#if LOWMC_REDUCED

ALWAYS_INLINE void start_sum(struct single_run *run, size_t round) {
    memset(run->sum, 0, sizeof run->sum);
    if (run->key != NULL && round < LOWMC_ROUNDS) {
        state_multiply_add(run->sum, LAYER_BYTES, TABLE_READ(round) + STRIP_BLOCKS, run->key,
                           BLOCK_BYTES);
    }
}

static void single_round(uint64_t layer[LAYER_WORDS], struct single_run *run, size_t round) {
    uint8_t gates[8 * LAYER_WORDS] = {0};
    state_multiply_add(run->sum, LAYER_BYTES, TABLE_READ(round), run->state, BLOCK_BYTES);
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        layer[index] = word_of(run->sum, index) ^ lowmc_constants.layer[round][index];
    }
    single_sboxes(gates, layer);
    start_sum(run, round + 1);
    if (run->key != NULL) {
        state_multiply_add(run->state, BLOCK_BYTES, TABLE_INJECT(round), gates, LAYER_BYTES);
    }
}

#else

static void single_round(uint64_t layer[LAYER_WORDS], struct single_run *run, size_t round) {
    memset(run->sum, 0, sizeof run->sum);
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        layer[index] = word_of(run->state, index) ^ lowmc_constants.layer[round][index];
    }
    if (run->key != NULL) {
        add_square_product(run->sum, TABLE_ROUND(round) + SQUARE_BLOCKS, run->key);
        single_sboxes(run->state, layer);
    }
    add_square_product(run->sum, TABLE_ROUND(round), run->state);
    memcpy(run->state, run->sum, sizeof run->state);
}

#endif

static void single_start(struct single_run *run, const uint8_t key[BLOCK_BYTES],
                         const uint8_t plaintext[BLOCK_BYTES]) {
    *run = (struct single_run){.key = key};
#if LOWMC_REDUCED
    add_square_product(run->state, TABLE_PLAINTEXT, plaintext);
    start_sum(run, 0);
#else
    memcpy(run->state, plaintext, BLOCK_BYTES);
#endif
    if (key != NULL) {
        add_square_product(run->state, TABLE_START, key);
    }
}

ALWAYS_INLINE uint64_t single_output(const struct single_run *run, size_t index) {
    return (word_of(run->state, index) & bits_mask(LOWMC_BITS, index)) ^
           lowmc_constants.output[index];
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
        store64(run.state + 8 * index, __builtin_bswap64(single_output(&run, index)));
    }
    memcpy(ciphertext, run.state, BLOCK_BYTES);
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
        single_round(offsets->layer[round], &run, round);
    }
    for (size_t index = 0; index < BLOCK_WORDS; index++) {
        offsets->output[index] = single_output(&run, index);
    }
}
