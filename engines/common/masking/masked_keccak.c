#include "masked_keccak.h"

#if MASKED_HASHING != MASKED_HASHING_NONE

#include "mpcbench_hooks.h"

#if XOF_INTERLEAVED

/* In the back end. They clear their registers themselves, and between the two a word may be
 * held rotated. */
#define masked_linear_steps ENGINE_NAMESPACE(masked_linear_steps)
void masked_linear_steps(uint64_t *out, const uint64_t *in);

#define masked_chi_iota ENGINE_NAMESPACE(masked_chi_iota)
void masked_chi_iota(uint64_t state[SHARES][XOF_STATE_WORDS], const uint32_t *masks,
                     unsigned round);

#if MASKS_HALF
void plain_first_half(uint64_t state[XOF_STATE_WORDS]) {
    interleaved_first_rounds((uint32_t *)state, 12, KECCAK_PLANES);
}

void plain_second_half(uint64_t state[XOF_STATE_WORDS]) {
    interleaved_permute((uint32_t *)state, 12, KECCAK_PLANES);
}
#endif

#else

#include "keccak_constants.h"

ALWAYS_INLINE uint64_t rotated(uint64_t word, unsigned bits) {
    return word << bits | word >> (64 - bits) % 64;
}

/* Theta, rho and pi (FIPS 202, algorithms 1 to 3). */
ONE_SHARE void masked_linear_steps(uint64_t *restrict out, const uint64_t *restrict in) {
    uint64_t parity[5];
    uint64_t effect[5];
    UNROLLED
    for (unsigned x = 0; x < 5; x++) {
        parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
    }
    UNROLLED
    for (unsigned x = 0; x < 5; x++) {
        effect[x] = parity[(x + 4) % 5] ^ rotated(parity[(x + 1) % 5], 1);
    }
    out[0] = in[0] ^ effect[0];
    unsigned x = 1;
    unsigned y = 0;
    UNROLLED
    for (unsigned step = 0; step < 24; step++) {
        const unsigned next_y = (2 * x + 3 * y) % 5;
        out[y + 5 * next_y] = rotated(in[x + 5 * y] ^ effect[x], (step + 1) * (step + 2) / 2 % 64);
        x = y;
        y = next_y;
    }
}

ALWAYS_INLINE uint64_t chi_share(const uint64_t own[5], const uint64_t other[5], unsigned x,
                                 uint64_t mask) {
    const uint64_t cross = share_barrier((own[(x + 1) % 5] & other[(x + 2) % 5]) ^ mask);
    return share_barrier(own[x] ^ (~own[(x + 1) % 5] & own[(x + 2) % 5])) ^ cross;
}

static void masked_chi_iota(uint64_t state[SHARES][XOF_STATE_WORDS], const uint32_t *masks,
                            unsigned round) {
    for (unsigned row = 0; row < XOF_STATE_WORDS; row += 5) {
        uint64_t first[5];
        uint64_t second[5];
        UNROLLED
        for (unsigned x = 0; x < 5; x++) {
            first[x] = state[0][row + x];
            second[x] = state[1][row + x];
        }
        UNROLLED
        for (unsigned x = 0; x < 5; x++) {
            const uint64_t mask =
                MASKED_CHI == MASKED_CHI_IND ? 0 : load64((const uint8_t *)masks + 8 * (row + x));
            state[0][row + x] = chi_share(first, second, x, mask);
            state[1][row + x] = chi_share(second, first, x, mask);
        }
    }
    state[0][0] ^= round_constants[round];
}

#if MASKS_HALF
void plain_first_half(uint64_t state[XOF_STATE_WORDS]) {
    permute_half(state, 0);
}

void plain_second_half(uint64_t state[XOF_STATE_WORDS]) {
    permute_half(state, 12);
}
#endif

#endif

ALWAYS_INLINE void masked_round(uint64_t out[SHARES][XOF_STATE_WORDS],
                                uint64_t in[SHARES][XOF_STATE_WORDS], unsigned round) {
    masked_linear_steps(out[0], in[0]);
    masked_linear_steps(out[1], in[1]);
#if MASKED_CHI == MASKED_CHI_SNI
    masked_refresh(ENCODING(out), XOF_STATE_WORDS);
#endif
#if MASKED_CHI == MASKED_CHI_IND
    masked_chi_iota(out, NULL, round);
#else
    uint32_t masks[2 * XOF_STATE_WORDS];
    mpcbench_masks(masks, (size_t)2 * XOF_STATE_WORDS);
    masked_chi_iota(out, masks, round);
#endif
}

void masked_rounds(struct masked_state *state, unsigned first, unsigned end) {
    for (unsigned round = first; round < end; round += 2) {
        masked_round(state->spare, state->share, round);
        masked_round(state->share, state->spare, round + 1);
    }
}

#endif
