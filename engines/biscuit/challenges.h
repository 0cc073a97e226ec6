/* The two Fiat-Shamir hashes and what is drawn from them. */
#ifndef BISCUIT_CHALLENGES_H
#define BISCUIT_CHALLENGES_H

#include "check.h"

static inline void challenge_start(struct xof *xof, enum hash_domain domain,
                                   const uint8_t *signature, const uint8_t *bound, size_t length) {
    xof_init(xof);
    xof_absorb_u8(xof, (uint8_t)domain);
    xof_absorb(xof, signature + SALT_AT, DIGEST_BYTES);
    xof_absorb(xof, bound, length);
}

/* The paper's h1 leaves these out, which would let a forger choose them after the challenge. */
static inline void challenge_bind_corrections(struct xof *h1, const struct check *check) {
    absorb_packed(h1, check->delta_s, UNKNOWNS);
    absorb_packed(h1, check->delta_c, EQUATIONS);
}

static inline void challenge_finish(uint8_t digest[DIGEST_BYTES], struct xof *xof) {
    xof_finish(xof);
    xof_squeeze(xof, digest, DIGEST_BYTES);
}

static inline void challenge_expand(struct xof *xof, const uint8_t digest[DIGEST_BYTES]) {
    xof_init(xof);
    xof_absorb(xof, digest, DIGEST_BYTES);
    xof_finish(xof);
}

static inline void challenge_hidden_parties(uint16_t hidden[REPETITIONS], struct xof *xof,
                                            const uint8_t h2[DIGEST_BYTES]) {
    challenge_expand(xof, h2);
    for (size_t repetition = 0; repetition < REPETITIONS;) {
        uint8_t bytes[2] = {0};
        xof_squeeze(xof, bytes, BYTES_FOR_BITS(DEPTH));
        const uint32_t party = (uint32_t)load_short(bytes, 2) & ((1U << DEPTH) - 1);
        if (party < PARTIES) {
            hidden[repetition++] = (uint16_t)party;
        }
    }
}

#endif
