/* The permutation under the sponges, chosen by the build:
 *
 *     XOF_KIND      1 SHAKE (FIPS 202), 2 TurboSHAKE (RFC 9861), 3 the Haraka sponge
 *     XOF_STRENGTH  128 or 256, for the first two
 *     KECCAK_HALVES defined to offer either half of the 24 rounds, for half masking
 *
 * References: NIST, "SHA-3 Standard: Permutation-Based Hash and Extendable-Output Functions", FIPS
 * 202; "KangarooTwelve and TurboSHAKE", RFC 9861. */
#ifndef PERMUTATION_H
#define PERMUTATION_H

#include "lanes.h"

#define XOF_SHAKE 1
#define XOF_TURBOSHAKE 2
#define XOF_HARAKA 3

#ifndef XOF_KIND
#define XOF_KIND XOF_SHAKE
#endif
#ifndef XOF_STRENGTH
#define XOF_STRENGTH 256
#endif

#if XOF_KIND == XOF_HARAKA
#define XOF_STATE_WORDS 8
#define XOF_RATE 32
#elif XOF_KIND == XOF_SHAKE || XOF_KIND == XOF_TURBOSHAKE
#define XOF_STATE_WORDS 25
#define XOF_RATE (200 - (XOF_STRENGTH) / 4)
#define KECCAK_PLANES 5
#define KECCAK_ROUNDS (XOF_KIND == XOF_SHAKE ? 24 : 12)
#else
#error "XOF_KIND must be 1 (SHAKE), 2 (TurboSHAKE) or 3 (Haraka)."
#endif

#define XOF_RATE_WORDS (XOF_RATE / 8)

#if defined(BACKEND_INTERLEAVED) && XOF_KIND != XOF_HARAKA
#define XOF_INTERLEAVED 1
#else
#define XOF_INTERLEAVED 0
#endif

#if defined(BACKEND_SLICED) && XOF_KIND != XOF_HARAKA
#define XOF_SLICED 1
#else
#define XOF_SLICED 0
#endif

/* A state is reached only through these, since it may be interleaved. */
#if XOF_INTERLEAVED
ALWAYS_INLINE void permute_one(uint64_t state[XOF_STATE_WORDS]) {
    interleaved_permute((uint32_t *)state, KECCAK_ROUNDS, KECCAK_PLANES);
}

ALWAYS_INLINE void state_xor_words(uint64_t *words, const uint8_t *in, size_t count) {
    interleaved_xor_lanes((uint32_t *)words, in, count);
}

ALWAYS_INLINE void state_read_words(const uint64_t *words, uint8_t *out, size_t count) {
    interleaved_extract_lanes((const uint32_t *)words, out, count);
}
#else
#define permute_one ENGINE_NAMESPACE(permute_one)
void permute_one(uint64_t state[XOF_STATE_WORDS]);

#ifdef KECCAK_HALVES
/* Twelve rounds from `first`, which is 0 or 12. */
#define permute_half ENGINE_NAMESPACE(permute_half)
void permute_half(uint64_t state[XOF_STATE_WORDS], unsigned first);
#endif

ALWAYS_INLINE void state_xor_words(uint64_t *words, const uint8_t *in, size_t count) {
    for (size_t k = 0; k < count; k++) {
        words[k] ^= load64(in + 8 * k);
    }
}

ALWAYS_INLINE void state_read_words(const uint64_t *words, uint8_t *out, size_t count) {
    memcpy(out, words, 8 * count);
}
#endif

#if XOF_LANES > 1
#define permute_lanes ENGINE_NAMESPACE(permute_lanes)
void permute_lanes(lane_word state[XOF_STATE_WORDS]);
#endif

#endif
