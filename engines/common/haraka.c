/* The Haraka-512 v2 permutation, without its feed-forward: five times two AES rounds on each of
 * four blocks, then a shuffle of their words.
 *
 * Reference: Koelbl, Lauridsen, Mendel and Rechberger, "Haraka v2: Efficient Short-Input Hashing
 * for Post-Quantum Applications", 2016. */
#include "permutation.h"

#if XOF_KIND == XOF_HARAKA && !defined(BACKEND_HARAKA)

#include "haraka_constants.h"

/* Without AES instructions the S-box is computed, on all 64 bytes at once, since a table would be
 * indexed by secrets. Plane b holds bit b of every byte. */
#define PLANES 8

/* Exchanges the index of a word with that of a bit within its byte; its own inverse. */
static void slice(uint64_t words[PLANES]) {
    static const uint64_t masks[3] = {0x5555555555555555, 0x3333333333333333, 0x0F0F0F0F0F0F0F0F};
    UNROLLED
    for (int level = 0; level < 3; level++) {
        const int distance = 1 << level;
        UNROLLED
        for (int i = 0; i < PLANES; i++) {
            if ((i & distance) == 0) {
                const uint64_t changed =
                    (words[i] >> distance ^ words[i + distance]) & masks[level];
                words[i] ^= changed << distance;
                words[i + distance] ^= changed;
            }
        }
    }
}

/* Modulo X^8 + X^4 + X^3 + X + 1. */
ALWAYS_INLINE void reduce(uint64_t out[PLANES], uint64_t wide[2 * PLANES - 1]) {
    UNROLLED
    for (int k = 2 * PLANES - 2; k >= PLANES; k--) {
        wide[k - 4] ^= wide[k];
        wide[k - 5] ^= wide[k];
        wide[k - 7] ^= wide[k];
        wide[k - 8] ^= wide[k];
    }
    memcpy(out, wide, PLANES * sizeof *out);
}

static void multiply(uint64_t out[PLANES], const uint64_t a[PLANES], const uint64_t b[PLANES]) {
    uint64_t wide[2 * PLANES - 1] = {0};
    UNROLLED
    for (int i = 0; i < PLANES; i++) {
        UNROLLED
        for (int j = 0; j < PLANES; j++) {
            wide[i + j] ^= a[i] & b[j];
        }
    }
    reduce(out, wide);
}

static void square(uint64_t out[PLANES], const uint64_t a[PLANES]) {
    uint64_t wide[2 * PLANES - 1] = {0};
    UNROLLED
    for (size_t i = 0; i < PLANES; i++) {
        wide[2 * i] = a[i];
    }
    reduce(out, wide);
}

/* FIPS 197, section 5.1.1: the inverse, as the 254th power, then an affine map. */
static void substitute_bytes(uint64_t x[PLANES]) {
    uint64_t x2[PLANES];
    uint64_t x3[PLANES];
    uint64_t x12[PLANES];
    uint64_t power[PLANES];
    slice(x);
    square(x2, x);
    multiply(x3, x2, x);
    square(x12, x3);
    square(x12, x12);
    multiply(power, x12, x3);
    for (int i = 0; i < 4; i++) {
        square(power, power);
    }
    multiply(power, power, x12);
    multiply(power, power, x2);
    UNROLLED
    for (int b = 0; b < PLANES; b++) {
        x[b] = power[b] ^ power[(b + 4) % 8] ^ power[(b + 5) % 8] ^ power[(b + 6) % 8] ^
               power[(b + 7) % 8] ^ (0 - (uint64_t)(0x63 >> b & 1));
    }
    slice(x);
}

ALWAYS_INLINE uint32_t rotate_right(uint32_t column, int bits) {
    return column >> bits | column << (32 - bits);
}

static void aes_round(uint64_t state[XOF_STATE_WORDS], const uint64_t keys[XOF_STATE_WORDS]) {
    substitute_bytes(state);
    for (size_t j = 0; j < 4; j++) {
        uint8_t *block = (uint8_t *)&state[2 * j];
        uint32_t old[4];
        memcpy(old, block, sizeof old);
        UNROLLED
        for (size_t c = 0; c < 4; c++) {
            const uint32_t column = (old[c] & 0xFF) | (old[(c + 1) % 4] & 0xFF00) |
                                    (old[(c + 2) % 4] & 0xFF0000) | (old[(c + 3) % 4] & 0xFF000000);
            const uint32_t pairs = column ^ rotate_right(column, 8);
            const uint32_t doubled = (pairs & 0x7F7F7F7F) << 1 ^ (pairs >> 7 & 0x01010101) * 0x1B;
            store32(block + 4 * c, doubled ^ rotate_right(column, 8) ^ rotate_right(pairs, 16));
        }
        state[2 * j] ^= keys[2 * j];
        state[2 * j + 1] ^= keys[2 * j + 1];
    }
}

void permute_one(uint64_t state[XOF_STATE_WORDS]) {
    static const uint8_t source[16] = {3, 11, 7, 15, 8, 0, 12, 4, 9, 1, 13, 5, 2, 10, 6, 14};
    for (size_t step = 0; step < STEPS; step++) {
        aes_round(state, round_keys[2 * step]);
        aes_round(state, round_keys[2 * step + 1]);
        uint32_t old[16];
        memcpy(old, state, sizeof old);
        for (size_t i = 0; i < 16; i++) {
            store32((uint8_t *)state + 4 * i, old[source[i]]);
        }
    }
}

#if XOF_LANES > 1
void permute_lanes(lane_word state[XOF_STATE_WORDS]) {
    for (int lane = 0; lane < XOF_LANES; lane++) {
        uint64_t one[XOF_STATE_WORDS];
        for (int k = 0; k < XOF_STATE_WORDS; k++) {
            one[k] = LANE(state[k], lane);
        }
        permute_one(one);
        for (int k = 0; k < XOF_STATE_WORDS; k++) {
            LANE(state[k], lane) = one[k];
        }
    }
}
#endif

#endif
