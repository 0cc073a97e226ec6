/* The steps of Picnic1 (ZKB++) on groups of repetitions (specification, sections 6.2 to 6.4). */
#ifndef PICNIC_ZKBPP_STEPS_H
#define PICNIC_ZKBPP_STEPS_H

#include "challenge.h"
#include "lowmc.h"
#include "xof_lanes.h"

/* One party in each repetition of a group. All but the seed are bit strings. */
struct zkbpp_view {
    lane_word seed[SEED_WORDS];
    lane_word key_share[BLOCK_WORDS];
    /* One bit for each AND gate: its randomness, which the simulation turns into its result. */
    lane_word transcript[STRING_WORDS(GATE_COUNT)];
    lane_word output[BLOCK_WORDS];
    unsigned party;
    unsigned active; /* the lanes that carry work, for the profile's count */
};

/* From the seed: the gates' randomness, and the key share of any party but the last. */
#define zkbpp_expand_tape ENGINE_NAMESPACE(zkbpp_expand_tape)
void zkbpp_expand_tape(struct xof_lanes *restrict xof, struct zkbpp_view *restrict view,
                       const uint8_t *restrict salt, const lane_word *restrict repetition);

/* Sets the transcripts and outputs of the first `parties` views of each group. The prover runs all
 * three. The verifier runs two consecutive parties, and supplies the transcript of the second in
 * the third view. */
#define zkbpp_simulate ENGINE_NAMESPACE(zkbpp_simulate)
void zkbpp_simulate(struct lowmc_run *runs, struct zkbpp_view (*views)[PARTY_COUNT],
                    unsigned parties, unsigned groups, const lowmc_offsets *offsets);

#define zkbpp_commit ENGINE_NAMESPACE(zkbpp_commit)
void zkbpp_commit(struct xof_lanes *restrict xof, lane_word *restrict commitment,
                  const struct zkbpp_view *restrict view);

#if PICNIC_UNRUH
#define UNRUH_MAX_WORDS WORDS_FOR_BYTES(UNRUH_BYTES + BLOCK_BYTES)

/* Gives unruh_bytes(view->party) bytes. */
#define zkbpp_unruh ENGINE_NAMESPACE(zkbpp_unruh)
void zkbpp_unruh(struct xof_lanes *restrict xof, lane_word *restrict value,
                 const struct zkbpp_view *restrict view);
#endif

#endif
