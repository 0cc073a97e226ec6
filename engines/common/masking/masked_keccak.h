/* Keccak-p[1600] on two shares, as the build chooses:
 *
 *     MASKED_HASHING  which hashes an engine masks: 0 none, 1 half of each sensitive one,
 *                     2 the sensitive ones, 3 all that touch a secret
 *     MASKED_CHI      1 IND: no fresh masks; 2 DOM: one for each product;
 *                     3 SNI: as DOM, and the state is refreshed before chi
 *
 * Reference: Aranha, Berndt, Eisenbarth, Seker, Takahashi, Wilke and Zaverucha, "Side-Channel
 * Protections for Picnic Signatures", TCHES 2021, section 5.3. */
#ifndef MASKED_KECCAK_H
#define MASKED_KECCAK_H

#include "gadgets.h"
#include "permutation.h"

#define MASKED_HASHING_NONE 0
#define MASKED_HASHING_HALF 1
#define MASKED_HASHING_SELECTIVE 2
#define MASKED_HASHING_ALL 3

#define MASKED_CHI_IND 1
#define MASKED_CHI_DOM 2
#define MASKED_CHI_SNI 3

#if MASKED_HASHING != MASKED_HASHING_NONE

#if XOF_KIND == XOF_HARAKA
#error "MASKED_HASHING needs an XOF_KIND that is built on Keccak: there is no masked Haraka."
#endif
#if XOF_LANES != 1
#error "MASKED_HASHING needs XOF_LANES 1."
#endif

/* Half masking rests on the strength of 12 rounds, so it has none of TurboSHAKE's to leave out. */
#define MASKS_HALF (MASKED_HASHING == MASKED_HASHING_HALF && KECCAK_ROUNDS == 24)

/* Each share is a state as permutation.h has it. */
struct masked_state {
    uint64_t share[SHARES][XOF_STATE_WORDS];
    uint64_t spare[SHARES][XOF_STATE_WORDS];
};

/* The rounds from `first` to just before `end`, of 24: an even number of them. The shares must
 * have been drawn afresh over the whole state, since IND adds no masks of its own. */
#define masked_rounds ENGINE_NAMESPACE(masked_rounds)
void masked_rounds(struct masked_state *state, unsigned first, unsigned end);

#if MASKS_HALF
/* Rounds 0 to 11, and 12 to 23, on a plain state. */
#define plain_first_half ENGINE_NAMESPACE(plain_first_half)
void plain_first_half(uint64_t state[XOF_STATE_WORDS]);

#define plain_second_half ENGINE_NAMESPACE(plain_second_half)
void plain_second_half(uint64_t state[XOF_STATE_WORDS]);
#endif

#endif

#endif
