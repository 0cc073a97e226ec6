/* The Haraka-512 v2 permutation (Koelbl, Lauridsen, Mendel and Rechberger, 2016), without its
 * feed-forward: five times two AES rounds on each of four blocks, then a shuffle of their words. */
#include "permutation.h"

#if XOF_KIND == XOF_HARAKA

#define STEPS 5

/* Bit b of the table is the parity of decimal b of pi. */
static const uint64_t round_keys[2 * STEPS][XOF_STATE_WORDS] = {
    {0xB2C5FEF075817B9D, 0x0684704CE620C00A, 0x640F6BA42F08F717, 0x8B66B4E188F3A06B,
     0xCF029D609F029114, 0x3402DE2D53F28498, 0xBBF3BCAFFD5B4F79, 0x0ED6EAE62E7B4F08},
    {0x79EECD1CBE397044, 0xCBCFB0CB4872448B, 0x8D5335ED2B8A057B, 0x7EEACDEE6E9032B7,
     0xE2412761DA4FEF1B, 0x67C28F435E2E7CD0, 0x675FFDE21FC70B3B, 0x2924D9B0AFCACC07},
    {0xECDB8FCAB9D465EE, 0xAB4D63F1E6867FE9, 0x5B2A404FAD037E33, 0x1C30BF84D4B7CD64,
     0x69028B2E8DF69800, 0xB2CC0BB9941723BF, 0x4AAA9EC85C9D2D8A, 0xFA0478A6DE6F5572},
    {0x0EFA4F2E29129FD4, 0xDFB49F2B6B772A12, 0x32D611AEBB6A12EE, 0x1EA10344F449A236,
     0x5F9600C99CA8ECA6, 0xAF0449884B050084, 0x78A2C7E327E593EC, 0x21025ED89D199C4F},
    {0xB9282ECD82D40173, 0xBF3AAAF8A759C9B7, 0x37F2EFD910307D6B, 0x6260700D6186B017,
     0x81C29153F6FC9AC6, 0x5ACA45C221300443, 0x2CAF92E836D1943A, 0x9223973C226B68BB},
    {0x6CBAB958E51071B4, 0xD3BF9238225886EB, 0x933DFDDD24E1128D, 0xDB863CE5AEF0C677,
     0x83E48DE3CB2212B1, 0xBB606268FFEBA09C, 0x2DB91A4EC72BF77D, 0x734BD3DCE2E4D19C},
    {0x4B1415C42CB3924E, 0x43BB47C361301B43, 0x03B231DD16EB6899, 0xDBA775A8E707EFF6,
     0x8E5E23027ECA472C, 0x6DF3614B3C755977, 0x6D1BE5B9B88617F9, 0xCDA75A17D6DE7D77},
    {0x9D6C069DA946EE5D, 0xEC6B43F06BA8E9AA, 0xA25311593BF327C1, 0xCB1E6950F957332B,
     0xE4ED0353600ED0D9, 0x2CEE0C7500DA619C, 0x80BBBABC63A4A350, 0xF0B1A5A196E90CAB},
    {0xAB0DDE30938DCA39, 0xAE3DB1025E962988, 0x8814F3A82E75B442, 0x17BB8F38D554A40B,
     0xAEB6B779360A16F6, 0x34BB8A5B5F427FD7, 0x43CE5918FFBAAFDE, 0x26F65241CBE55438},
    {0xA2CA9CF7839EC978, 0x4CE99A54B9F3026A, 0x40C06E2822901235, 0xAE51A51A1BDFF7BE,
     0xC173BC0F48A659CF, 0xA0C1613CBA7ED22B, 0x4AD6BDFDE9C59DA1, 0x756ACC0302288288},

};

#if XOF_LANES > 1 && defined(__AES__) && !defined(MPCBENCH_EMULATED_SIMD)
#include "simd.h"

/* Several states in step hide the latency of AESENC. */
ALWAYS_INLINE void permute_blocks(__m128i states[][4], int count) {
    for (size_t step = 0; step < STEPS; step++) {
        UNROLLED
        for (int i = 0; i < count; i++) {
            __m128i *block = states[i];
            UNROLLED
            for (size_t j = 0; j < 4; j++) {
                block[j] = _mm_aesenc_si128(
                    block[j], _mm_loadu_si128((const __m128i *)&round_keys[2 * step][2 * j]));
                block[j] = _mm_aesenc_si128(
                    block[j], _mm_loadu_si128((const __m128i *)&round_keys[2 * step + 1][2 * j]));
            }
            const __m128i low01 = _mm_unpacklo_epi32(block[0], block[1]);
            const __m128i high01 = _mm_unpackhi_epi32(block[0], block[1]);
            const __m128i low23 = _mm_unpacklo_epi32(block[2], block[3]);
            const __m128i high23 = _mm_unpackhi_epi32(block[2], block[3]);
            block[0] = _mm_unpackhi_epi32(high01, high23);
            block[1] = _mm_unpacklo_epi32(low23, low01);
            block[2] = _mm_unpackhi_epi32(low23, low01);
            block[3] = _mm_unpacklo_epi32(high01, high23);
        }
    }
}

void permute_one(uint64_t state[XOF_STATE_WORDS]) {
    __m128i blocks[1][4];
    UNROLLED
    for (size_t j = 0; j < 4; j++) {
        blocks[0][j] = _mm_loadu_si128((const __m128i *)&state[2 * j]);
    }
    permute_blocks(blocks, 1);
    UNROLLED
    for (size_t j = 0; j < 4; j++) {
        _mm_storeu_si128((__m128i *)&state[2 * j], blocks[0][j]);
    }
}

/* Two lanes at a time: their words 2j and 2j + 1 unpack into block j of each. */
void permute_lanes(lane_word state[XOF_STATE_WORDS]) {
    for (size_t pair = 0; pair < XOF_LANES / 2; pair++) {
        __m128i blocks[2][4];
        UNROLLED
        for (size_t j = 0; j < 4; j++) {
            const __m128i first = ((const __m128i *)&state[2 * j])[pair];
            const __m128i second = ((const __m128i *)&state[2 * j + 1])[pair];
            blocks[0][j] = _mm_unpacklo_epi64(first, second);
            blocks[1][j] = _mm_unpackhi_epi64(first, second);
        }
        permute_blocks(blocks, 2);
        UNROLLED
        for (size_t j = 0; j < 4; j++) {
            ((__m128i *)&state[2 * j])[pair] = _mm_unpacklo_epi64(blocks[0][j], blocks[1][j]);
            ((__m128i *)&state[2 * j + 1])[pair] = _mm_unpackhi_epi64(blocks[0][j], blocks[1][j]);
        }
    }
}

#else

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
#endif
