#include "drbg.h"

#include <string.h>

enum { BLOCK_BYTES = 16, KEY_BYTES = 32, ROUNDS = 14 };

struct aes {
    uint8_t sbox[256];
    uint8_t round_keys[BLOCK_BYTES * (ROUNDS + 1)];
};

static uint8_t twice(uint8_t x) {
    return (uint8_t)(x << 1 ^ (x >> 7) * 0x1b);
}

/* FIPS 197, 5.1.1. The powers of 3 run through the field, and 3^i has the inverse 3^(255-i). */
static void fill_sbox(uint8_t sbox[256]) {
    uint8_t powers[255] = {1};
    for (int i = 1; i < 255; i++) {
        powers[i] = powers[i - 1] ^ twice(powers[i - 1]);
    }
    sbox[0] = 0x63;
    for (int i = 0; i < 255; i++) {
        unsigned x = powers[(255 - i) % 255];
        x ^= x << 1 ^ x << 2 ^ x << 3 ^ x << 4;
        sbox[powers[i]] = (uint8_t)(x ^ x >> 8 ^ 0x63);
    }
}

/* FIPS 197, 5.2, a byte at a time. */
static void expand_key(struct aes *aes, const uint8_t key[KEY_BYTES]) {
    uint8_t *w = aes->round_keys;
    uint8_t constant = 1;
    fill_sbox(aes->sbox);
    memcpy(w, key, KEY_BYTES);
    for (size_t i = KEY_BYTES; i < sizeof aes->round_keys; i++) {
        size_t word = i % KEY_BYTES / 4;
        uint8_t byte = w[i - 4];
        if (word == 0) {
            byte = aes->sbox[w[i - i % 4 - 4 + (i + 1) % 4]];
        } else if (word == 4) {
            byte = aes->sbox[byte];
        }
        if (i % KEY_BYTES == 0) {
            byte ^= constant;
            constant = twice(constant);
        }
        w[i] = w[i - KEY_BYTES] ^ byte;
    }
}

static void encrypt(const struct aes *aes, uint8_t state[BLOCK_BYTES]) {
    for (int round = 0; round < ROUNDS; round++) {
        uint8_t shifted[BLOCK_BYTES];
        for (int i = 0; i < BLOCK_BYTES; i++) {
            int from = 5 * i % BLOCK_BYTES;
            shifted[i] = aes->sbox[state[from] ^ aes->round_keys[BLOCK_BYTES * round + from]];
        }
        for (int i = 0; i < BLOCK_BYTES; i++) {
            const uint8_t *column = shifted + (i - i % 4);
            uint8_t mixed = column[0] ^ column[1] ^ column[2] ^ column[3] ^
                            twice(shifted[i] ^ column[(i + 1) % 4]);
            uint8_t last_key = aes->round_keys[BLOCK_BYTES * ROUNDS + i];
            state[i] = shifted[i] ^ (round < ROUNDS - 1 ? mixed : last_key);
        }
    }
}

static void keystream(struct mpcbench_drbg *drbg, const struct aes *aes, uint8_t *out,
                      size_t length) {
    for (size_t done = 0; done < length; done += BLOCK_BYTES) {
        uint8_t block[BLOCK_BYTES];
        for (int i = BLOCK_BYTES - 1; i >= 0 && ++drbg->counter[i] == 0; i--) {
        }
        memcpy(block, drbg->counter, BLOCK_BYTES);
        encrypt(aes, block);
        memcpy(out + done, block, length - done < BLOCK_BYTES ? length - done : BLOCK_BYTES);
    }
}

void mpcbench_drbg_draw(struct mpcbench_drbg *drbg, uint8_t *out, size_t length) {
    struct aes aes;
    uint8_t next[MPCBENCH_DRBG_SEED_BYTES];
    expand_key(&aes, drbg->key);
    keystream(drbg, &aes, out, length);
    keystream(drbg, &aes, next, sizeof next);
    memcpy(drbg->key, next, KEY_BYTES);
    memcpy(drbg->counter, next + KEY_BYTES, BLOCK_BYTES);
}

void mpcbench_drbg_start(struct mpcbench_drbg *drbg, const uint8_t seed[MPCBENCH_DRBG_SEED_BYTES]) {
    memset(drbg, 0, sizeof *drbg);
    mpcbench_drbg_draw(drbg, NULL, 0);
    for (int i = 0; i < KEY_BYTES; i++) {
        drbg->key[i] ^= seed[i];
    }
    for (int i = 0; i < BLOCK_BYTES; i++) {
        drbg->counter[i] ^= seed[KEY_BYTES + i];
    }
}
