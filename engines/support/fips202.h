/* SHAKE and SHA-3 as PQClean and pqm4 offer them. */
#ifndef FIPS202_H
#define FIPS202_H

#include "support_sponge.h"

#define SHAKE128_RATE 168
#define SHAKE256_RATE 136
#define SHA3_256_RATE 136
#define SHA3_384_RATE 104
#define SHA3_512_RATE 72

#define SUPPORT_INCREMENTAL(name, rate)                                                            \
    typedef support_sponge name##incctx;                                                           \
    static inline void name##_inc_init(support_sponge *state) {                                    \
        support_sponge_init(state, rate);                                                          \
    }                                                                                              \
    static inline void name##_inc_absorb(support_sponge *state, const uint8_t *in,                 \
                                         size_t length) {                                          \
        support_sponge_absorb(state, in, length);                                                  \
    }                                                                                              \
    static inline void name##_inc_ctx_clone(support_sponge *copy, const support_sponge *state) {   \
        *copy = *state;                                                                            \
    }                                                                                              \
    static inline void name##_inc_ctx_release(support_sponge *state) {                             \
        (void)state;                                                                               \
    }

#define SUPPORT_SHAKE(name, rate)                                                                  \
    SUPPORT_INCREMENTAL(name, rate)                                                                \
    typedef support_sponge name##ctx;                                                              \
    static inline void name##_inc_finalize(support_sponge *state) {                                \
        support_sponge_finish(state, SUPPORT_SHAKE_SUFFIX);                                        \
    }                                                                                              \
    static inline void name##_inc_squeeze(uint8_t *out, size_t length, support_sponge *state) {    \
        support_sponge_squeeze(state, out, length);                                                \
    }                                                                                              \
    static inline void name##_absorb(support_sponge *state, const uint8_t *in, size_t length) {    \
        support_sponge_init(state, rate);                                                          \
        support_sponge_absorb(state, in, length);                                                  \
        support_sponge_finish(state, SUPPORT_SHAKE_SUFFIX);                                        \
    }                                                                                              \
    static inline void name##_squeezeblocks(uint8_t *out, size_t blocks, support_sponge *state) {  \
        support_sponge_squeeze(state, out, blocks *(rate));                                        \
    }                                                                                              \
    static inline void name##_ctx_clone(support_sponge *copy, const support_sponge *state) {       \
        *copy = *state;                                                                            \
    }                                                                                              \
    static inline void name##_ctx_release(support_sponge *state) {                                 \
        (void)state;                                                                               \
    }                                                                                              \
    static inline void name(uint8_t *out, size_t out_length, const uint8_t *in, size_t length) {   \
        support_sponge_hash(rate, SUPPORT_SHAKE_SUFFIX, out, out_length, in, length);              \
    }

#define SUPPORT_SHA3(name, rate)                                                                   \
    SUPPORT_INCREMENTAL(name, rate)                                                                \
    static inline void name##_inc_finalize(uint8_t *out, support_sponge *state) {                  \
        support_sponge_finish(state, SUPPORT_SHA3_SUFFIX);                                         \
        support_sponge_squeeze(state, out, (200 - (rate)) / 2);                                    \
    }                                                                                              \
    static inline void name(uint8_t *out, const uint8_t *in, size_t length) {                      \
        support_sponge_hash(rate, SUPPORT_SHA3_SUFFIX, out, (200 - (rate)) / 2, in, length);       \
    }

SUPPORT_SHAKE(shake128, SHAKE128_RATE)
SUPPORT_SHAKE(shake256, SHAKE256_RATE)
SUPPORT_SHA3(sha3_256, SHA3_256_RATE)
SUPPORT_SHA3(sha3_384, SHA3_384_RATE)
SUPPORT_SHA3(sha3_512, SHA3_512_RATE)

#endif
