/* Appends the key to the message. It cannot fail, so a board that fails it is at fault. */
#include <string.h>

#include "api.h"
#include "crypto_sign.h"
#include "randombytes.h"

int crypto_sign_keypair(unsigned char *pk, unsigned char *sk) {
    randombytes(sk, CRYPTO_SECRETKEYBYTES);
    memcpy(pk, sk, CRYPTO_PUBLICKEYBYTES);
    return 0;
}

int crypto_sign(unsigned char *sm, unsigned long long *smlen, const unsigned char *m,
                unsigned long long mlen, const unsigned char *sk) {
    memmove(sm, m, (size_t)mlen);
    memcpy(sm + mlen, sk, CRYPTO_BYTES);
    *smlen = mlen + CRYPTO_BYTES;
    return 0;
}

int crypto_sign_open(unsigned char *m, unsigned long long *mlen, const unsigned char *sm,
                     unsigned long long smlen, const unsigned char *pk) {
    if (smlen < CRYPTO_BYTES || memcmp(sm + smlen - CRYPTO_BYTES, pk, CRYPTO_BYTES) != 0) {
        return -1;
    }
    *mlen = smlen - CRYPTO_BYTES;
    memmove(m, sm, (size_t)*mlen);
    return 0;
}
