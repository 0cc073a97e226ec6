/* A subroutine of SUPERCOP's. */
#ifndef CRYPTO_STREAM_AES256CTR_H
#define CRYPTO_STREAM_AES256CTR_H

#include "aes.h"

#define crypto_stream_aes256ctr_KEYBYTES 32
#define crypto_stream_aes256ctr_NONCEBYTES 16

static inline int crypto_stream_aes256ctr(uint8_t *out, unsigned long long length,
                                          const uint8_t *nonce, const uint8_t *key) {
    support_aes aes;
    support_aes_expand(&aes, key, crypto_stream_aes256ctr_KEYBYTES);
    support_aes_ctr(out, length, nonce, crypto_stream_aes256ctr_NONCEBYTES, &aes);
    return 0;
}

#endif
