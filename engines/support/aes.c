/* With AES-NI where the build has it. Otherwise constant-time and plain, which is slow. */
#include "aes.h"

#include <string.h>

#ifdef __AES__
#include <wmmintrin.h>

static uint32_t substitute(uint32_t column) {
    const __m128i columns = _mm_set1_epi32((int)column);
    return (uint32_t)_mm_cvtsi128_si32(_mm_aesenclast_si128(columns, _mm_setzero_si128()));
}
#endif

#define EACH_BYTE(value) ((value)*0x01010101U)

static uint32_t rotate(uint32_t column, int bytes) {
    return column >> 8 * bytes | column << (32 - 8 * bytes);
}

static uint32_t times_x(uint32_t bytes) {
    return (bytes & EACH_BYTE(0x7F)) << 1 ^ (bytes >> 7 & EACH_BYTE(1)) * 0x1B;
}

#ifdef __AES__
static void encrypt(uint8_t *out, const uint8_t *in, const support_aes *aes) {
    const __m128i *keys = (const __m128i *)aes->round_keys;
    __m128i block = _mm_loadu_si128((const __m128i *)in) ^ _mm_loadu_si128(keys);
    for (size_t round = 1; round < aes->rounds; round++) {
        block = _mm_aesenc_si128(block, _mm_loadu_si128(keys + round));
    }
    block = _mm_aesenclast_si128(block, _mm_loadu_si128(keys + aes->rounds));
    _mm_storeu_si128((__m128i *)out, block);
}
#else
static uint32_t multiply(uint32_t a, uint32_t b) {
    uint32_t product = 0;
    for (int bit = 0; bit < 8; bit++, a = times_x(a)) {
        product ^= a & (b >> bit & EACH_BYTE(1)) * 0xFF;
    }
    return product;
}

/* The inverse is x^254. The affine map adds four rotations of each byte, and 0x63. */
static uint32_t substitute(uint32_t column) {
    uint32_t inverse = column;
    for (int step = 0; step < 6; step++) {
        inverse = multiply(multiply(inverse, inverse), column);
    }
    inverse = multiply(inverse, inverse);
    uint32_t mapped = EACH_BYTE(0x63);
    for (int step = 0; step < 5; step++) {
        mapped ^= inverse;
        inverse = (inverse & EACH_BYTE(0x7F)) << 1 | (inverse >> 7 & EACH_BYTE(1));
    }
    return mapped;
}

static void encrypt(uint8_t *out, const uint8_t *in, const support_aes *aes) {
    uint32_t state[4];
    memcpy(state, in, sizeof state);
    for (size_t round = 0; round < aes->rounds; round++) {
        uint32_t boxed[4];
        for (size_t k = 0; k < 4; k++) {
            boxed[k] = substitute(state[k] ^ aes->round_keys[4 * round + k]);
        }
        for (size_t k = 0; k < 4; k++) {
            const uint32_t x = (boxed[k] & 0xFF) | (boxed[(k + 1) % 4] & 0xFF00) |
                               (boxed[(k + 2) % 4] & 0xFF0000) | (boxed[(k + 3) % 4] & 0xFF000000);
            state[k] = round + 1 == aes->rounds
                           ? x ^ aes->round_keys[4 * aes->rounds + k]
                           : times_x(x ^ rotate(x, 1)) ^ rotate(x, 1) ^ rotate(x, 2) ^ rotate(x, 3);
        }
    }
    memcpy(out, state, sizeof state);
}
#endif

void support_aes_expand(support_aes *aes, const uint8_t *key, size_t key_bytes) {
    const size_t words = key_bytes / 4;
    uint32_t constant = 1;
    aes->rounds = words + 6;
    memcpy(aes->round_keys, key, key_bytes);
    for (size_t k = words; k < 4 * (aes->rounds + 1); k++) {
        uint32_t word = aes->round_keys[k - 1];
        if (k % words == 0) {
            word = substitute(rotate(word, 1)) ^ constant;
            constant = times_x(constant);
        } else if (words == 8 && k % words == 4) {
            word = substitute(word);
        }
        aes->round_keys[k] = aes->round_keys[k - words] ^ word;
    }
}

void support_aes_ecb(uint8_t *out, const uint8_t *in, size_t blocks, const support_aes *aes) {
    for (size_t k = 0; k < blocks; k++) {
        encrypt(out + AES_BLOCKBYTES * k, in + AES_BLOCKBYTES * k, aes);
    }
}

void support_aes_ctr(uint8_t *out, size_t length, const uint8_t *nonce, size_t nonce_bytes,
                     const support_aes *aes) {
    uint8_t counter[AES_BLOCKBYTES] = {0};
    memcpy(counter, nonce, nonce_bytes);
    for (size_t done = 0; done < length; done += AES_BLOCKBYTES) {
        uint8_t block[AES_BLOCKBYTES];
        encrypt(block, counter, aes);
        memcpy(out + done, block, length - done < sizeof block ? length - done : sizeof block);
        unsigned carry = 1;
        for (int k = AES_BLOCKBYTES - 1; k >= 0; k--, carry >>= 8) {
            carry += counter[k];
            counter[k] = (uint8_t)carry;
        }
    }
}
