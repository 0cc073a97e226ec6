/* The simulation of Picnic1 on bit slices, whose states are the parties of several repetitions. */
#ifndef PICNIC_ZKBPP_SLICED_H
#define PICNIC_ZKBPP_SLICED_H

#include "lowmc_sliced.h"
#include "zkbpp_steps.h"

struct zkbpp_slices {
    struct sliced_run run;
    /* For each AND gate, what is added to its products; then its result. */
    bit_slice gates[SLICES_FOR(GATE_COUNT + 7)];
};

/* zkbpp_simulate, for up to SLICED_STATES / parties repetitions. */
#define zkbpp_simulate_sliced ENGINE_NAMESPACE(zkbpp_simulate_sliced)
void zkbpp_simulate_sliced(struct zkbpp_slices *slices, struct zkbpp_view (*views)[PARTY_COUNT],
                           unsigned parties, unsigned repetitions, const lowmc_offsets *offsets);

#endif
