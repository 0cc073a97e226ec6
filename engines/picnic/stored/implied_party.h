/* A prover's simulation that runs LowMC's matrices for two parties only, since the three states add
 * up to the cipher's own, which is the same in every repetition.
 *
 * The last party's run would show whether a simulation was disturbed. That run is linear, so it is
 * done once at the end, on the sum of the repetitions. */
#ifndef PICNIC_IMPLIED_PARTY_H
#define PICNIC_IMPLIED_PARTY_H

#include "statement.h"
#include "zkbpp_steps.h"

/* What went into and should come out of the last party's runs, summed over groups. */
struct run_sum {
    lane_word key_share[BLOCK_WORDS];
    lane_word transcript[STRING_WORDS(GATE_COUNT)];
    lane_word layer[LOWMC_ROUNDS][LAYER_WORDS];
    lane_word output[BLOCK_WORDS];
};

/* The same error in an even number of groups cancels. So the last group, which a lasting fault
 * reaches whenever it began, has a sum of its own. */
#define RUN_SUMS 2

struct implied_party {
    struct run_sum sums[RUN_SUMS];
    uint64_t cipher[LOWMC_ROUNDS][LAYER_WORDS]; /* its S-boxes' inputs */
    unsigned groups_left;
};

#define implied_party_start ENGINE_NAMESPACE(implied_party_start)
void implied_party_start(struct implied_party *implied, const uint8_t key[BLOCK_BYTES],
                         const struct statement *statement);

/* As zkbpp_simulate for all three parties. */
#define implied_party_simulate ENGINE_NAMESPACE(implied_party_simulate)
void implied_party_simulate(struct implied_party *restrict implied, struct lowmc_run *restrict runs,
                            struct zkbpp_view (*restrict views)[PARTY_COUNT], unsigned groups,
                            const struct statement *statement);

/* Zero if the last party's own runs lead to what was implied, and so to the ciphertext. */
#define implied_party_difference ENGINE_NAMESPACE(implied_party_difference)
uint64_t implied_party_difference(const struct implied_party *implied, struct lowmc_run *run);

#endif
