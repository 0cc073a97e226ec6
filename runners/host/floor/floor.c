/* Bare permutations behind crypto_sign, so that the harness times them as it times an engine.
 * "Signing" permutes FLOOR_STATES states as many at a time as it can, and "opening" one by one. */
#include "api.h"
#include "crypto_sign.h"
#include "xof_queue.h"

#ifndef FLOOR_STATES
#define FLOOR_STATES XOF_LANES
#endif

int crypto_sign_keypair(unsigned char *pk, unsigned char *sk) {
    *pk = *sk = 0;
    return 0;
}

int crypto_sign(unsigned char *sm, unsigned long long *smlen, const unsigned char *m,
                unsigned long long mlen, const unsigned char *sk) {
#if XOF_QUEUE_LENGTH > 1
    /* As for the shortest output, and with no slicing, so that no hash can cost less. */
    struct sliced_state state = {.current.word = {{lanes_broadcast(*sk)}}};
    for (int i = 0; i < FLOOR_STATES / (XOF_QUEUE_LENGTH * XOF_LANES); i++) {
        permute_sliced(&state, 1);
    }
#else
    lane_word state[XOF_STATE_WORDS] = {lanes_broadcast(*sk)};
    for (int i = 0; i < FLOOR_STATES / XOF_LANES; i++) {
#if XOF_LANES > 1
        permute_lanes(state);
#else
        permute_one(state);
#endif
    }
#endif
    memmove(sm, m, mlen);
    *smlen = mlen;
    return 0;
}

int crypto_sign_open(unsigned char *m, unsigned long long *mlen, const unsigned char *sm,
                     unsigned long long smlen, const unsigned char *pk) {
    uint64_t state[XOF_STATE_WORDS] = {*pk};
    for (int i = 0; i < FLOOR_STATES; i++) {
        permute_one(state);
    }
    memmove(m, sm, smlen);
    *mlen = smlen;
    return 0;
}
