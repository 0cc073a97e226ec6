/* AES encryption (FIPS 197) as PQClean and pqm4 offer it. */
#ifndef AES_H
#define AES_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define AES128_KEYBYTES 16
#define AES192_KEYBYTES 24
#define AES256_KEYBYTES 32
#define AESCTR_NONCEBYTES 12
#define AES_BLOCKBYTES 16

typedef struct {
    uint32_t round_keys[60];
    size_t rounds;
} support_aes;

void support_aes_expand(support_aes *aes, const uint8_t *key, size_t key_bytes);
void support_aes_ecb(uint8_t *out, const uint8_t *in, size_t blocks, const support_aes *aes);

/* The counter starts as the nonce, filled up with zeros, and is big-endian. */
void support_aes_ctr(uint8_t *out, size_t length, const uint8_t *nonce, size_t nonce_bytes,
                     const support_aes *aes);

#define SUPPORT_AES(name, key_bytes)                                                               \
    typedef support_aes name##ctx;                                                                 \
    static inline void name##_ecb_keyexp(support_aes *aes, const uint8_t *key) {                   \
        support_aes_expand(aes, key, key_bytes);                                                   \
    }                                                                                              \
    static inline void name##_ctr_keyexp(support_aes *aes, const uint8_t *key) {                   \
        support_aes_expand(aes, key, key_bytes);                                                   \
    }                                                                                              \
    static inline void name##_ecb(uint8_t *out, const uint8_t *in, size_t blocks,                  \
                                  const support_aes *aes) {                                        \
        support_aes_ecb(out, in, blocks, aes);                                                     \
    }                                                                                              \
    static inline void name##_ctr(uint8_t *out, size_t length, const uint8_t *nonce,               \
                                  const support_aes *aes) {                                        \
        support_aes_ctr(out, length, nonce, AESCTR_NONCEBYTES, aes);                               \
    }                                                                                              \
    static inline void name##_ctx_release(support_aes *aes) {                                      \
        (void)aes;                                                                                 \
    }

SUPPORT_AES(aes128, AES128_KEYBYTES)
SUPPORT_AES(aes192, AES192_KEYBYTES)
SUPPORT_AES(aes256, AES256_KEYBYTES)

#ifdef __cplusplus
}
#endif

#endif
