#include "common.h"

#if PICNIC_SCHEME == 1

#include "implied_party.h"

void implied_party_start(struct implied_party *implied, const uint8_t key[BLOCK_BYTES],
                         const struct statement *statement) {
    memset(implied, 0, sizeof *implied);
    implied->groups_left = CEIL_DIV(PICNIC_REPETITIONS, XOF_LANES);
    lowmc_trace(implied->cipher, key, statement->plaintext);
}

ALWAYS_INLINE struct run_sum *sum_for(struct implied_party *implied, unsigned group) {
    return &implied->sums[group + 1 == implied->groups_left];
}

ALWAYS_INLINE void add_words(lane_word *restrict sum, const lane_word *restrict in, size_t words) {
    for (size_t index = 0; index < words; index++) {
        sum[index] ^= in[index];
    }
}

void implied_party_simulate(struct implied_party *restrict implied, struct lowmc_run *restrict runs,
                            struct zkbpp_view (*restrict views)[PARTY_COUNT], unsigned groups,
                            const struct statement *statement) {
    const lowmc_offsets *offsets = &statement->offsets;
    zkbpp_start_runs(runs, views, LAST_PARTY, groups);
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        lowmc_read(&runs[0], round);
        lowmc_read(&runs[1], round);
        for (unsigned group = 0; group < groups; group++) {
            lane_word *layer = runs[LAST_PARTY].layer[group];
            for (size_t index = 0; index < LAYER_WORDS; index++) {
                layer[index] = runs[0].layer[group][index] ^ runs[1].layer[group][index] ^
                               (implied->cipher[round][index] ^ offsets->layer[round][index]);
            }
            add_words(sum_for(implied, group)->layer[round], layer, LAYER_WORDS);
        }
        zkbpp_simulate_gates(runs, views, PARTY_COUNT, groups, round, offsets);
        lowmc_advance(&runs[0], round);
        lowmc_advance(&runs[1], round);
    }
    zkbpp_finish_runs(runs, views, LAST_PARTY, groups, offsets);
    for (unsigned group = 0; group < groups; group++) {
        struct zkbpp_view *view = &views[group][LAST_PARTY];
        struct run_sum *sum = sum_for(implied, group);
        zkbpp_missing_output(view->output, views[group], statement->ciphertext);
        add_words(sum->key_share, view->key_share, BLOCK_WORDS);
        add_words(sum->transcript, view->transcript, PICNIC_WORDS(GATE_COUNT));
        add_words(sum->output, view->output, BLOCK_WORDS);
    }
    implied->groups_left -= groups;
}

ALWAYS_INLINE lane_word difference_of(const lane_word *one, const lane_word *other, size_t bits) {
    lane_word difference = lanes_broadcast(0);
    for (size_t index = 0; index < PICNIC_WORDS(bits); index++) {
        difference |= (one[index] ^ other[index]) & bits_mask(bits, index);
    }
    return difference;
}

uint64_t implied_party_difference(const struct implied_party *implied, struct lowmc_run *run) {
    const unsigned groups = MIN_OF(RUN_SUMS, SLICE_GROUPS);
    lane_word difference = lanes_broadcast(0);
    for (size_t first = 0; first < RUN_SUMS; first += groups) {
        const struct run_sum *sums = &implied->sums[first];
        for (unsigned group = 0; group < groups; group++) {
            memcpy(run->block[group], sums[group].key_share, sizeof run->block[0]);
        }
        lowmc_start(run, groups);
        for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
            lowmc_read(run, round);
            for (unsigned group = 0; group < groups; group++) {
                difference |=
                    difference_of(run->layer[group], sums[group].layer[round], LAYER_BITS);
                bits_get(run->layer[group], sums[group].transcript, round * LAYER_BITS, LAYER_BITS);
            }
            lowmc_advance(run, round);
        }
        lowmc_finish(run);
        for (unsigned group = 0; group < groups; group++) {
            difference |= difference_of(run->block[group], sums[group].output, LOWMC_BITS);
        }
    }
    return lanes_or(difference);
}

#endif
