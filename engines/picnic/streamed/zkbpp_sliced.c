#include "common.h"

#if PICNIC_SCHEME == 1

#include "zkbpp_sliced.h"

/* The states of a slice are the first view of each repetition, then the second, and so on. Those
 * that are left over stay zero. */
struct seating {
    unsigned width;        /* from one view of a repetition to the next */
    unsigned last;         /* from the first to the last */
    bit_slice multiplying; /* the states whose gates are computed rather than given */
    bit_slice first_party; /* those that take the public offsets */
};

static struct seating load_views(struct zkbpp_slices *slices,
                                 struct zkbpp_view (*views)[PARTY_COUNT], unsigned parties,
                                 unsigned repetitions) {
    const unsigned width = SLICED_STATES / parties;
    struct seating seating = {width, width * (parties - 1), 0, 0};
    memset(slices->run.key, 0, sizeof slices->run.key);
    memset(slices->gates, 0, sizeof slices->gates);
    for (unsigned slot = 0; slot < parties; slot++) {
        const unsigned next = (slot + 1) % PARTY_COUNT;
        for (unsigned index = 0; index < repetitions; index++) {
            const struct zkbpp_view *view = &views[index][slot];
            const unsigned state = slot * width + index;
            squares_add_string(slices->run.key, state, view->key_share, LOWMC_BITS);
            squares_add_string(slices->gates, state, views[index][next].transcript, GATE_COUNT);
            if (next != parties) {
                squares_add_string(slices->gates, state, view->transcript, GATE_COUNT);
                seating.multiplying |= slice_of_state(state);
            }
            seating.first_party |= view->party == 0 ? slice_of_state(state) : 0;
        }
    }
    squares_transpose(slices->run.key, LOWMC_BITS);
    squares_transpose(slices->gates, GATE_COUNT);
    return seating;
}

static void store_views(struct zkbpp_view (*views)[PARTY_COUNT], struct zkbpp_slices *slices,
                        unsigned parties, unsigned repetitions, const lowmc_offsets *offsets) {
    squares_transpose(slices->run.state, LOWMC_BITS);
    squares_transpose(slices->gates, GATE_COUNT);
    for (unsigned slot = 0; slot < parties; slot++) {
        for (unsigned index = 0; index < repetitions; index++) {
            struct zkbpp_view *view = &views[index][slot];
            const unsigned state = slot * (SLICED_STATES / parties) + index;
            squares_get_string(view->transcript, slices->gates, state, GATE_COUNT);
            squares_get_string(view->output, slices->run.state, state, LOWMC_BITS);
            for (size_t word = 0; view->party == 0 && word < BLOCK_WORDS; word++) {
                view->output[word] ^= offsets->output[word];
            }
        }
    }
}

/* Each party's share of the product, from its own shares and the next party's. */
ALWAYS_INLINE bit_slice shared_and(bit_slice left, bit_slice right, const struct seating *seating) {
    const bit_slice next_left = left << seating->width | left >> seating->last;
    const bit_slice next_right = right << seating->width | right >> seating->last;
    return ((left & (right ^ next_right)) ^ (next_left & right)) & seating->multiplying;
}

static void simulate_gates(bit_slice *restrict gates, const bit_slice *restrict inputs,
                           const uint64_t offset[LAYER_WORDS], const struct seating *seating) {
    _Pragma("GCC unroll 1") for (size_t bit = 0; bit < (size_t)LAYER_BITS; bit += 3) {
        const bit_slice c = inputs[bit] ^ (slice_of_bit(offset, bit) & seating->first_party);
        const bit_slice b =
            inputs[bit + 1] ^ (slice_of_bit(offset, bit + 1) & seating->first_party);
        const bit_slice a =
            inputs[bit + 2] ^ (slice_of_bit(offset, bit + 2) & seating->first_party);
        gates[bit] ^= shared_and(a, b, seating);
        gates[bit + 1] ^= shared_and(b, c, seating);
        gates[bit + 2] ^= shared_and(c, a, seating);
    }
}

void zkbpp_simulate_sliced(struct zkbpp_slices *slices, struct zkbpp_view (*views)[PARTY_COUNT],
                           unsigned parties, unsigned repetitions, const lowmc_offsets *offsets) {
    const struct seating seating = load_views(slices, views, parties, repetitions);
    sliced_start(&slices->run);
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        bit_slice *gates = &slices->gates[round * LAYER_BITS];
        simulate_gates(gates, sliced_read(&slices->run, round), offsets->layer[round], &seating);
        sliced_advance(&slices->run, round, gates);
    }
    store_views(views, slices, parties, repetitions, offsets);
}

#endif
