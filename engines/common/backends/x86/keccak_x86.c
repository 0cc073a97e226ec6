/* Keccak-p[1600] (FIPS 202, section 3) on one state. */
#include "../../permutation.h"

#if XOF_KIND != XOF_HARAKA && defined(BACKEND_KECCAK)

#include "../../keccak_constants.h"

/* In keccak_bmi.S: one round for each constant, of which there must be an even number. */
#define keccak_bmi_rounds ENGINE_NAMESPACE(keccak_bmi_rounds)
void keccak_bmi_rounds(uint64_t state[25], const uint64_t *constants, const uint64_t *end);

void permute_one(uint64_t state[XOF_STATE_WORDS]) {
    keccak_bmi_rounds(state, round_constants + 24 - KECCAK_ROUNDS, round_constants + 24);
}

#endif
