/* The steps of Picnic1 (ZKB++) on groups of repetitions (specification, sections 6.2 to 6.4).
 * What a step puts on a queue is ready after the next flush. */
#ifndef PICNIC_ZKBPP_STEPS_H
#define PICNIC_ZKBPP_STEPS_H

#include "challenge.h"
#include "lowmc.h"
#include "xof_groups.h"
#include "xof_queue.h"

/* How many parties a verifier runs. */
#define SHOWN_PARTIES 2

/* One party in each repetition of a group. All but the seed are bit strings. */
struct zkbpp_view {
    lane_word seed[SEED_WORDS];
    union {
        struct {
            lane_word key_share[BLOCK_WORDS];
            /* For each AND gate its randomness, which the simulation turns into its result. */
            lane_word transcript[STRING_WORDS(GATE_COUNT)];
        };
        lane_word tape[BLOCK_WORDS + STRING_WORDS(GATE_COUNT)];
    };
    lane_word output[BLOCK_WORDS];
    unsigned party;
    unsigned active; /* the lanes that carry work, for the profile's count */
};

/* The steps use one or the other. A queue must be started anew after a commitment. */
union zkbpp_hasher {
    struct xof_queue queue;
    struct xof_groups groups;
};

/* A tape, a commitment and an Unruh value each start from a digest of the seed with its own prefix.
 * A result may take its digest's place. */
#define zkbpp_hash_seed ENGINE_NAMESPACE(zkbpp_hash_seed)
void zkbpp_hash_seed(struct xof_queue *restrict queue, lane_word digest[DIGEST_WORDS],
                     const struct zkbpp_view *restrict view, enum hash_prefix prefix);

#define zkbpp_hash_tape ENGINE_NAMESPACE(zkbpp_hash_tape)
void zkbpp_hash_tape(struct xof_queue *restrict queue, struct zkbpp_view *restrict view,
                     const lane_word *restrict seed_digest, const uint8_t *restrict salt,
                     const lane_word *restrict repetition);

/* From the tape: the gates' randomness, and the key share of any party but the last. */
#define zkbpp_split_tape ENGINE_NAMESPACE(zkbpp_split_tape)
void zkbpp_split_tape(struct zkbpp_view *view);

/* Gives the last party what the other two shares lack of the key. */
static inline void zkbpp_share_key(struct zkbpp_view *views, const uint8_t key[BLOCK_BYTES]) {
    for (size_t word = 0; word < BLOCK_WORDS; word++) {
        views[LAST_PARTY].key_share[word] = views[0].key_share[word] ^ views[1].key_share[word];
    }
    bits_add_block(views[LAST_PARTY].key_share, key);
}

/* Gives the views of a verifier all but their tapes, from where each lane's repetition starts in
 * the response. Their `party` must be set. */
#define zkbpp_read_views ENGINE_NAMESPACE(zkbpp_read_views)
void zkbpp_read_views(struct zkbpp_view *views, const uint8_t *const starts[XOF_LANES]);

/* Sets the transcripts and outputs of the first `parties` views of each group. The prover runs all
 * three. The verifier runs two consecutive parties, and supplies the transcript of the second in
 * the third view. */
#define zkbpp_simulate ENGINE_NAMESPACE(zkbpp_simulate)
void zkbpp_simulate(struct lowmc_run *runs, struct zkbpp_view (*views)[PARTY_COUNT],
                    unsigned parties, unsigned groups, const lowmc_offsets *offsets);

/* Its parts: before the first round, between lowmc_read and lowmc_advance, and after the last. */
#define zkbpp_start_runs ENGINE_NAMESPACE(zkbpp_start_runs)
void zkbpp_start_runs(struct lowmc_run *runs, struct zkbpp_view (*views)[PARTY_COUNT],
                      unsigned parties, unsigned groups);

#define zkbpp_simulate_gates ENGINE_NAMESPACE(zkbpp_simulate_gates)
void zkbpp_simulate_gates(struct lowmc_run *runs, struct zkbpp_view (*views)[PARTY_COUNT],
                          unsigned parties, unsigned groups, size_t round,
                          const lowmc_offsets *offsets);

#define zkbpp_finish_runs ENGINE_NAMESPACE(zkbpp_finish_runs)
void zkbpp_finish_runs(struct lowmc_run *runs, struct zkbpp_view (*views)[PARTY_COUNT],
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

/* Room for a digest or an Unruh value. */
#define HASH_MAX_WORDS                                                                             \
    MAX_OF(DIGEST_WORDS, PICNIC_UNRUH *WORDS_FOR_BYTES(UNRUH_BYTES + BLOCK_BYTES))

/* Commits to one view in each of up to XOF_GROUPS groups: `view`, and those in its slot of the
 * groups that follow. `hashes` has HASH_MAX_WORDS for each: the seed's digest, then the result. */
#define zkbpp_commit ENGINE_NAMESPACE(zkbpp_commit)
void zkbpp_commit(struct xof_groups *restrict xof, lane_word *restrict hashes,
                  const struct zkbpp_view *restrict view, unsigned groups);

#if PICNIC_UNRUH
/* Gives unruh_bytes(view->party) bytes, and arbitrary ones up to a word's end. */
#define zkbpp_unruh ENGINE_NAMESPACE(zkbpp_unruh)
void zkbpp_unruh(struct xof_queue *restrict queue, lane_word *value,
                 const struct zkbpp_view *restrict view, const lane_word *seed_digest);
#endif

#endif
