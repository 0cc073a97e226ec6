/* Picnic2's broadcasts for SLICED_STATES parties at once, each of which runs the linear layers. */
#ifndef PICNIC_PICNIC2_SLICED_H
#define PICNIC_PICNIC2_SLICED_H

#include "kkw_mpc.h"
#include "lowmc_sliced.h"

struct sliced_parties {
    /* Each party's tape, which its broadcast replaces. */
    bit_slice squares[CEIL_DIV(PICNIC_PARTIES, SLICED_STATES)][SLICES_FOR(TAPE_BITS)];
    struct sliced_run run;
    bit_slice fresh_masks[8 * LAYER_BYTES];
};

/* A party that then gets no tape broadcasts zeros. */
static inline void sliced_parties_clear(struct sliced_parties *parties) {
    memset(parties->squares, 0, sizeof parties->squares);
}

static inline void sliced_parties_add(struct sliced_parties *parties, uint32_t party,
                                      const struct kkw_tape *tape) {
    squares_add_string(parties->squares[party / SLICED_STATES], party % SLICED_STATES, tape->word,
                       TAPE_BITS);
}

/* mpc_broadcast for every party. */
#define sliced_parties_run ENGINE_NAMESPACE(sliced_parties_run)
void sliced_parties_run(struct sliced_parties *parties, const struct kkw_record *record);

static inline void sliced_parties_get(struct kkw_broadcast *broadcast,
                                      const struct sliced_parties *parties, uint32_t party) {
    squares_get_string(broadcast->word, parties->squares[party / SLICED_STATES],
                       party % SLICED_STATES, BROADCAST_BITS);
}

#endif
