/* The prover and the verifier of Picnic1 (specification, sections 6.2 and 6.3). */
#include "common.h"

#if PICNIC_SCHEME == 1

#include "proof.h"

_Static_assert(XOF_QUEUE_LENGTH == 1, "hashes are read without a flush");

enum pass { PASS_OUTPUTS, PASS_COMMITMENTS, PASS_UNRUH };
#define LAST_PASS (PICNIC_UNRUH ? PASS_UNRUH : PASS_COMMITMENTS)

/* How many repetitions from `first` on make a batch. */
static unsigned batch_length(size_t first, unsigned parties) {
    return (unsigned)MIN_OF(PICNIC_REPETITIONS - first, BATCH_LENGTH(parties));
}

/* Whether an earlier pass has left the commitments of a repetition. */
static bool is_kept(size_t repetition, size_t kept_items) {
    return repetition < kept_items;
}

static void expand_tapes(struct zkbpp_work *work, struct zkbpp_view *views, unsigned parties,
                         const uint8_t *salt, lane_word repetition) {
    PROFILE_PHASE("tapes");
    for (struct zkbpp_view *view = views; view < views + parties; view++) {
        zkbpp_hash_seed(&work->hasher.queue, work->field, view, PREFIX_TAPE_SEED);
        zkbpp_hash_tape(&work->hasher.queue, view, work->field, salt, &repetition);
        zkbpp_split_tape(view);
    }
}

static void simulate(struct zkbpp_work *work, struct zkbpp_view (*views)[PARTY_COUNT],
                     unsigned parties, unsigned count, const struct statement *statement) {
    PROFILE_PHASE("online");
#if IS_SLICED
    zkbpp_simulate_sliced(&work->slices, views, parties, count, &statement->offsets);
#else
    zkbpp_simulate(work->runs, views, parties, count, &statement->offsets);
#endif
    PROFILE_PHASE("commitments");
}

/* What a view gives to one pass, in `field`. Returns its length. */
static size_t field_of(struct zkbpp_work *work, const struct zkbpp_view *view, enum pass pass) {
    if (pass == PASS_OUTPUTS) {
        bits_swap(work->field, view->output, LOWMC_BITS);
        return BLOCK_BYTES;
    }
#if PICNIC_UNRUH
    if (pass == PASS_UNRUH) {
        zkbpp_hash_seed(&work->hasher.queue, work->field, view, PREFIX_UNRUH_SEED);
        zkbpp_unruh(&work->hasher.queue, work->field, view, work->field);
        return unruh_bytes(view->party);
    }
#endif
    zkbpp_hash_seed(&work->hasher.queue, work->field, view, PREFIX_COMMITMENT_SEED);
    zkbpp_commit(&work->hasher.groups, work->field, view, 1);
    return DIGEST_BYTES;
}

static void write_field(uint8_t *out, struct zkbpp_work *work, const struct zkbpp_view *view,
                        enum pass pass) {
    const size_t length = field_of(work, view, pass);
    memcpy(out, work->field, length);
}

static void absorb_field(struct zkbpp_work *work, const struct zkbpp_view *view, enum pass pass) {
    const size_t length = field_of(work, view, pass);
    xof_absorb(&work->digest, (const uint8_t *)work->field, length);
}

static void next_seeds(struct zkbpp_view views[PARTY_COUNT], struct xof *coins) {
    PROFILE_PHASE("seed-trees");
    for (unsigned party = 0; party < PARTY_COUNT; party++) {
        views[party].party = party;
        views[party].active = 1;
        xof_squeeze(coins, (uint8_t *)views[party].seed, SEED_BYTES);
    }
}

/* Leaves the coins at the seeds of this repetition. */
static void seek_coins(struct prover_scratch *scratch, const struct prover_state *state,
                       size_t repetition) {
    scratch->coins = state->coins;
    for (size_t skipped = 0; skipped < repetition; skipped++) {
        next_seeds(scratch->views[0], &scratch->coins);
    }
}

/* From the next seeds. Returns zero if every simulation ends at the ciphertext. */
ALWAYS_INLINE uint64_t prove_batch(struct prover_scratch *scratch, const struct prover_state *state,
                                   size_t first) {
    const unsigned count = batch_length(first, PARTY_COUNT);
    for (unsigned index = 0; index < count; index++) {
        struct zkbpp_view *views = scratch->views[index];
        next_seeds(views, &scratch->coins);
        expand_tapes(&scratch->work, views, PARTY_COUNT, state->salt, first + index);
        zkbpp_share_key(views, state->key);
    }
    simulate(&scratch->work, scratch->views, PARTY_COUNT, count, &state->statement);
    uint64_t difference = 0;
    for (unsigned index = 0; index < count; index++) {
        difference |= zkbpp_output_difference(scratch->views[index], state->statement.ciphertext);
    }
    return difference;
}

static void keep_repetition(struct prover_state *state, size_t repetition, struct zkbpp_work *work,
                            struct zkbpp_view views[PARTY_COUNT]) {
    struct kept_repetition *kept = &state->kept[repetition];
    for (unsigned party = 0; party < PARTY_COUNT; party++) {
        write_field(kept->commitments[party], work, &views[party], PASS_COMMITMENTS);
    }
    if (repetition == 0) {
        zkbpp_store_gate_results(state->gate_results, views);
    }
    for (unsigned party = 0; party < LAST_PARTY; party++) {
        bits_store((uint8_t *[]){kept->transcripts[party]}, views[party].transcript, GATE_COUNT);
    }
    bits_store((uint8_t *[]){kept->last_key_share}, views[LAST_PARTY].key_share, LOWMC_BITS);
}

static uint64_t prover_pass(struct prover_state *state, struct prover_scratch *scratch,
                            enum pass pass) {
    struct zkbpp_work *work = &scratch->work;
    size_t repetition = 0;
    PROFILE_PHASE("challenge");
    for (; pass == PASS_COMMITMENTS && is_kept(repetition, KEPT_ITEMS); repetition++) {
        xof_absorb(&work->digest, (const uint8_t *)state->kept[repetition].commitments,
                   sizeof state->kept->commitments);
    }
    if (repetition < PICNIC_REPETITIONS) {
        seek_coins(scratch, state, repetition);
    }
    uint64_t difference = 0;
    while (repetition < PICNIC_REPETITIONS) {
        const unsigned count = batch_length(repetition, PARTY_COUNT);
        difference |= prove_batch(scratch, state, repetition);
        for (unsigned index = 0; index < count; index++, repetition++) {
            for (unsigned party = 0; party < PARTY_COUNT; party++) {
                absorb_field(work, &scratch->views[index][party], pass);
            }
            if (pass == PASS_OUTPUTS && is_kept(repetition, KEPT_ITEMS)) {
                keep_repetition(state, repetition, work, scratch->views[index]);
            }
        }
    }
    return difference;
}

int prover_commit(uint8_t digest[DIGEST_BYTES], struct prover_state *state,
                  struct prover_scratch *scratch, const uint8_t key[BLOCK_BYTES],
                  const struct statement *statement) {
    PROFILE_PHASE("seed-trees");
    memcpy(state->key, key, BLOCK_BYTES);
    state->statement = *statement;
    coins_start(&state->coins, key, statement);
    /* The salt, which every tape needs, follows the last seed. */
    seek_coins(scratch, state, PICNIC_REPETITIONS);
    xof_squeeze(&scratch->coins, state->salt, SALT_BYTES);

    uint64_t difference = 0;
    zkbpp_digest_start(&scratch->work.digest);
    for (enum pass pass = PASS_OUTPUTS; pass <= LAST_PASS; pass++) {
        difference |= prover_pass(state, scratch, pass);
    }
    PROFILE_PHASE("challenge");
    statement_digest(digest, &scratch->work.digest, state->salt, statement);
    return simulation_status(difference);
}

/* Writes the seeds and publishes a repetition, whose other fields are in place. */
static void publish(struct outlet *outlet, const struct zkbpp_view views[PARTY_COUNT],
                    unsigned first) {
    const struct repetition_layout layout = repetition_layout_for(first);
    uint8_t *seeds = outlet->next + layout.seeds;
    memcpy(seeds, views[first].seed, SEED_BYTES);
    memcpy(seeds + SEED_BYTES, views[(first + 1) % PARTY_COUNT].seed, SEED_BYTES);
    outlet_advance(outlet, layout.end);
}

static void write_kept(uint8_t *out, const struct prover_state *state, size_t repetition,
                       unsigned first) {
    const struct kept_repetition *kept = &state->kept[repetition];
    const struct repetition_layout layout = repetition_layout_for(first);
    memcpy(out, kept->commitments[(first + 2) % PARTY_COUNT], DIGEST_BYTES);
    zkbpp_write_transcript(out + layout.transcript, (first + 1) % PARTY_COUNT,
                           (const uint8_t *)kept->transcripts, state->gate_results);
    memcpy(out + layout.key_share, kept->last_key_share, layout.end - layout.key_share);
}

static void write_simulated(uint8_t *out, struct zkbpp_work *work,
                            struct zkbpp_view views[PARTY_COUNT], unsigned first) {
    const unsigned second = (first + 1) % PARTY_COUNT;
    const unsigned hidden = (first + 2) % PARTY_COUNT;
    const struct repetition_layout layout = repetition_layout_for(first);
    write_field(out, work, &views[hidden], PASS_COMMITMENTS);
    if (PICNIC_UNRUH) {
        write_field(out + layout.unruh, work, &views[hidden], PASS_UNRUH);
    }
    bits_store((uint8_t *[]){out + layout.transcript}, views[second].transcript, GATE_COUNT);
    if (hidden != LAST_PARTY) {
        bits_store((uint8_t *[]){out + layout.key_share}, views[LAST_PARTY].key_share, LOWMC_BITS);
    }
}

int prover_stream(struct outlet *outlet, struct prover_state *state, struct prover_scratch *scratch,
                  const struct challenge *challenge) {
    outlet_write(outlet, state->salt, SALT_BYTES);
    seek_coins(scratch, state, 0);
    size_t repetition = 0;
    for (; !PICNIC_UNRUH && is_kept(repetition, KEPT_ITEMS); repetition++) {
        const unsigned first = challenge_first_party(challenge, repetition);
        next_seeds(scratch->views[0], &scratch->coins);
        write_kept(outlet->next, state, repetition, first);
        publish(outlet, scratch->views[0], first);
    }
    while (repetition < PICNIC_REPETITIONS) {
        const unsigned count = batch_length(repetition, PARTY_COUNT);
        if (simulation_status(prove_batch(scratch, state, repetition)) != ENGINE_OK) {
            return ENGINE_REJECTED;
        }
        for (unsigned index = 0; index < count; index++, repetition++) {
            const unsigned first = challenge_first_party(challenge, repetition);
            write_simulated(outlet->next, &scratch->work, scratch->views[index], first);
            publish(outlet, scratch->views[index], first);
        }
    }
    return ENGINE_OK;
}

/* `start` is where the repetition `first` lies in the response. */
ALWAYS_INLINE void check_batch(struct verifier_scratch *scratch, const struct statement *statement,
                               const struct challenge *challenge, const uint8_t *salt, size_t first,
                               const uint8_t *start) {
    const unsigned count = batch_length(first, SHOWN_PARTIES);
    PROFILE_PHASE("tapes");
    for (unsigned index = 0; index < count; index++) {
        struct zkbpp_view *views = scratch->views[index];
        const unsigned first_party = challenge_first_party(challenge, first + index);
        for (unsigned slot = 0; slot < PARTY_COUNT; slot++) {
            views[slot].party = (first_party + slot) % PARTY_COUNT;
            views[slot].active = 1;
        }
        zkbpp_read_views(views, &start);
        expand_tapes(&scratch->work, views, SHOWN_PARTIES, salt, first + index);
        start += repetition_layout_for(first_party).end;
    }
    simulate(&scratch->work, scratch->views, SHOWN_PARTIES, count, statement);
    for (unsigned index = 0; index < count; index++) {
        struct zkbpp_view *views = scratch->views[index];
        zkbpp_missing_output(views[SHOWN_PARTIES].output, views, statement->ciphertext);
    }
}

static void verifier_pass(struct verifier_scratch *scratch, const struct statement *statement,
                          const struct challenge *challenge, const uint8_t *response,
                          enum pass pass) {
    struct zkbpp_work *work = &scratch->work;
    const uint8_t *start = response + SALT_BYTES;
    const size_t first_simulated = pass == PASS_COMMITMENTS ? VERIFIER_KEPT_ITEMS : 0;
    for (size_t repetition = 0; repetition < PICNIC_REPETITIONS; repetition++) {
        const unsigned first = challenge_first_party(challenge, repetition);
        const struct repetition_layout layout = repetition_layout_for(first);
        const bool kept = is_kept(repetition, VERIFIER_KEPT_ITEMS);
        const size_t index = (repetition - first_simulated) % BATCH_LENGTH(SHOWN_PARTIES);
        if (repetition >= first_simulated && index == 0) {
            check_batch(scratch, statement, challenge, response, repetition, start);
        }
        for (unsigned party = 0; party < PARTY_COUNT; party++) {
            const unsigned slot = (party + PARTY_COUNT - first) % PARTY_COUNT;
            const struct zkbpp_view *view = &scratch->views[index][slot];
            if (slot == SHOWN_PARTIES && pass == PASS_COMMITMENTS) {
                xof_absorb(&work->digest, start, DIGEST_BYTES);
            } else if (slot == SHOWN_PARTIES && pass == PASS_UNRUH) {
                xof_absorb(&work->digest, start + layout.unruh, unruh_bytes(party));
            } else if (kept && pass == PASS_COMMITMENTS) {
                xof_absorb(&work->digest, scratch->kept[repetition][slot], DIGEST_BYTES);
            } else {
                absorb_field(work, view, pass);
            }
            if (kept && pass == PASS_OUTPUTS && slot < SHOWN_PARTIES) {
                write_field(scratch->kept[repetition][slot], work, view, PASS_COMMITMENTS);
            }
        }
        start += layout.end;
    }
}

int verifier_recompute(uint8_t digest[DIGEST_BYTES], struct verifier_scratch *scratch,
                       const struct statement *statement, const struct challenge *challenge,
                       const uint8_t *response) {
    zkbpp_digest_start(&scratch->work.digest);
    for (enum pass pass = PASS_OUTPUTS; pass <= LAST_PASS; pass++) {
        verifier_pass(scratch, statement, challenge, response, pass);
    }
    PROFILE_PHASE("challenge");
    statement_digest(digest, &scratch->work.digest, response, statement);
    return ENGINE_OK;
}

#endif
