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

/* Gives the last party what the other two shares lack of the key. */
static inline void zkbpp_share_key(struct zkbpp_view *views, const uint8_t key[BLOCK_BYTES]) {
    for (size_t word = 0; word < BLOCK_WORDS; word++) {
        views[LAST_PARTY].key_share[word] = views[0].key_share[word] ^ views[1].key_share[word];
    }
    bits_add_block(views[LAST_PARTY].key_share, key);
}

/* Makes the views of a verifier ready to simulate, from where each lane's repetition starts in the
 * response. Their `party` and `active` must be set. */
#define zkbpp_read_views ENGINE_NAMESPACE(zkbpp_read_views)
void zkbpp_read_views(struct xof_lanes *xof, struct zkbpp_view *views,
                      const uint8_t *const starts[XOF_LANES], const uint8_t *salt,
                      const lane_word *repetition);

/* Sets the transcripts and outputs of the first `parties` views of each group. The prover runs all
 * three. The verifier runs two consecutive parties, and supplies the transcript of the second in
 * the third view. */
#define zkbpp_simulate ENGINE_NAMESPACE(zkbpp_simulate)
void zkbpp_simulate(struct lowmc_run *runs, struct zkbpp_view (*views)[PARTY_COUNT],
                    unsigned parties, unsigned groups, const lowmc_offsets *offsets);

/* What the third view's output must be for the three to add up to the ciphertext. */
static inline void zkbpp_missing_output(lane_word output[BLOCK_WORDS],
                                        const struct zkbpp_view *views,
                                        const uint8_t ciphertext[BLOCK_BYTES]) {
    for (size_t word = 0; word < BLOCK_WORDS; word++) {
        output[word] = views[0].output[word] ^ views[1].output[word];
    }
    bits_add_block(output, ciphertext);
}

/* Zero if the three outputs add up to the ciphertext in every lane. */
static inline uint64_t zkbpp_output_difference(const struct zkbpp_view *views,
                                               const uint8_t ciphertext[BLOCK_BYTES]) {
    lane_word expected[BLOCK_WORDS];
    lane_word difference = lanes_broadcast(0);
    zkbpp_missing_output(expected, views, ciphertext);
    for (size_t word = 0; word < BLOCK_WORDS; word++) {
        difference |= expected[word] ^ views[2].output[word];
    }
    return lanes_or(difference);
}

/* The three transcripts of any repetition add up to the results of the cipher's own gates, so a
 * prover need keep only two. This takes that sum from the first lane. */
static inline void zkbpp_store_gate_results(uint8_t results[TRANSCRIPT_BYTES],
                                            const struct zkbpp_view views[PARTY_COUNT]) {
    for (size_t byte = 0; byte < TRANSCRIPT_BYTES; byte++) {
        const size_t word = byte / 8;
        const lane_word sum =
            views[0].transcript[word] ^ views[1].transcript[word] ^ views[2].transcript[word];
        results[byte] = (uint8_t)(LANE(sum, 0) >> (56 - 8 * (byte % 8)));
    }
}

/* `kept` is the transcripts of the first two parties, end to end. */
static inline void zkbpp_write_transcript(uint8_t *restrict out, unsigned party,
                                          const uint8_t *restrict kept,
                                          const uint8_t *restrict gate_results) {
    if (party != LAST_PARTY) {
        memcpy(out, kept + (size_t)party * TRANSCRIPT_BYTES, TRANSCRIPT_BYTES);
        return;
    }
    for (size_t byte = 0; byte < TRANSCRIPT_BYTES; byte++) {
        out[byte] = kept[byte] ^ kept[TRANSCRIPT_BYTES + byte] ^ gate_results[byte];
    }
}

/* The challenge's hash goes on with all outputs, all commitments, and all Unruh values. */
static inline void zkbpp_digest_start(struct xof *xof) {
    xof_init(xof);
    xof_absorb_u8(xof, PREFIX_CHALLENGE);
}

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
