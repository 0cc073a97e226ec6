/* The prover and the verifier of Picnic1 (specification, sections 6.2 and 6.3). */
#include "common.h"

#if PICNIC_SCHEME == 1

#include "proof.h"

/* Writes each lane into the row of its repetition, in a table whose rows are `stride` apart. */
static void store_rows(uint8_t *first_row, size_t stride, const lane_word *repetition,
                       const lane_word *in, size_t length) {
    uint8_t *rows[XOF_LANES];
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        rows[lane] = first_row + LANE(*repetition, lane) * stride;
    }
    lanes_to_bytes(rows, in, length);
}

/* The same for a bit string, which is left as bytes. */
ALWAYS_INLINE void store_bit_rows(uint8_t *first_row, size_t stride, const lane_word *repetition,
                                  lane_word *in, size_t bits) {
    bits_swap(in, in, bits);
    store_rows(first_row, stride, repetition, in, PICNIC_BYTES(bits));
}

/* Takes the next lane of a group that starts with this party. False if the batch is full. */
static bool add_repetition(struct zkbpp_batch *batch, size_t repetition, unsigned first_party) {
    struct zkbpp_view *views = batch->views[batch->groups == 0 ? 0 : batch->groups - 1];
    if (batch->groups == 0 || views[0].party != first_party || views[0].active == XOF_LANES) {
        if (batch->groups == BATCH_GROUPS) {
            return false;
        }
        views = batch->views[batch->groups];
        batch->repetition[batch->groups++] = lanes_broadcast(repetition);
        for (unsigned slot = 0; slot < PARTY_COUNT; slot++) {
            views[slot].party = (first_party + slot) % PARTY_COUNT;
            views[slot].active = 0;
        }
    }
    LANE(batch->repetition[batch->groups - 1], views[0].active) = repetition;
    for (unsigned slot = 0; slot < PARTY_COUNT; slot++) {
        views[slot].active++;
    }
    return true;
}

static void hash_seeds(struct zkbpp_batch *batch, unsigned slot, enum hash_prefix prefix) {
    xof_queue_init(&batch->hasher.queue);
    for (unsigned group = 0; group < batch->groups; group++) {
        zkbpp_hash_seed(&batch->hasher.queue, batch->hashes[group], &batch->views[group][slot],
                        prefix);
    }
    xof_queue_flush(&batch->hasher.queue);
}

static void expand_tapes(struct zkbpp_batch *batch, unsigned slot, const uint8_t *salt) {
    hash_seeds(batch, slot, PREFIX_TAPE_SEED);
    for (unsigned group = 0; group < batch->groups; group++) {
        zkbpp_hash_tape(&batch->hasher.queue, &batch->views[group][slot], batch->hashes[group],
                        salt, &batch->repetition[group]);
    }
    xof_queue_flush(&batch->hasher.queue);
    for (unsigned group = 0; group < batch->groups; group++) {
        zkbpp_split_tape(&batch->views[group][slot]);
    }
}

static void commit_views(struct zkbpp_batch *batch, unsigned slot,
                         struct zkbpp_commitments *commitments) {
    hash_seeds(batch, slot, PREFIX_COMMITMENT_SEED);
    for (unsigned group = 0; group < batch->groups; group += XOF_GROUPS) {
        zkbpp_commit(&batch->hasher.groups, batch->hashes[group], &batch->views[group][slot],
                     MIN_OF(batch->groups - group, XOF_GROUPS));
    }
    for (unsigned group = 0; group < batch->groups; group++) {
        const size_t party = batch->views[group][slot].party;
        store_rows((uint8_t *)commitments->digests + party * DIGEST_BYTES,
                   sizeof commitments->digests[0], &batch->repetition[group], batch->hashes[group],
                   DIGEST_BYTES);
    }
#if PICNIC_UNRUH
    hash_seeds(batch, slot, PREFIX_UNRUH_SEED);
    for (unsigned group = 0; group < batch->groups; group++) {
        zkbpp_unruh(&batch->hasher.queue, batch->hashes[group], &batch->views[group][slot],
                    batch->hashes[group]);
    }
    xof_queue_flush(&batch->hasher.queue);
    for (unsigned group = 0; group < batch->groups; group++) {
        const unsigned party = batch->views[group][slot].party;
        store_rows((uint8_t *)commitments->unruh + (size_t)party * UNRUH_BYTES,
                   sizeof commitments->unruh[0], &batch->repetition[group], batch->hashes[group],
                   unruh_bytes(party));
    }
#endif
}

static void store_outputs(uint8_t *outputs, const lane_word *rows, struct zkbpp_view *views) {
    for (unsigned slot = 0; slot < PARTY_COUNT; slot++) {
        store_bit_rows(outputs + (size_t)views[slot].party * BLOCK_BYTES, OUTPUTS_BYTES, rows,
                       views[slot].output, LOWMC_BITS);
    }
}

static void digest_finish(uint8_t digest[DIGEST_BYTES], struct xof *xof,
                          const struct zkbpp_commitments *commitments, const uint8_t *salt,
                          const struct statement *statement) {
    PROFILE_PHASE("challenge");
    xof_absorb(xof, (const uint8_t *)commitments, sizeof *commitments);
    statement_digest(digest, xof, salt, statement);
}

static void expand_views(struct zkbpp_batch *batch, const struct prover_state *state,
                         const uint8_t key[BLOCK_BYTES]) {
    for (unsigned party = 0; party < PARTY_COUNT; party++) {
        for (unsigned group = 0; group < batch->groups; group++) {
            struct zkbpp_view *view = &batch->views[group][party];
            const size_t first = (size_t)LANE(batch->repetition[group], 0);
            lanes_from_strided(view->seed, state->seeds[first][party], sizeof state->seeds[0],
                               SEED_BYTES, view->active);
        }
        expand_tapes(batch, party, state->salt);
    }
    for (unsigned group = 0; group < batch->groups; group++) {
        zkbpp_share_key(batch->views[group], key);
    }
}

static void prove_batch(struct prover_state *state, struct prover_scratch *scratch,
                        const uint8_t key[BLOCK_BYTES], const struct statement *statement) {
    struct zkbpp_batch *batch = &scratch->batch;
    PROFILE_PHASE("tapes");
    expand_views(batch, state, key);
    PROFILE_PHASE("online");
    implied_party_simulate(&scratch->implied, batch->runs, batch->views, batch->groups, statement);
    PROFILE_PHASE("commitments");
    for (unsigned party = 0; party < PARTY_COUNT; party++) {
        commit_views(batch, party, &state->commitments);
    }
    if (LANE(batch->repetition[0], 0) == 0) {
        zkbpp_store_gate_results(state->gate_results, batch->views[0]);
    }
    const lane_word rows = lanes_counting_from(0);
    for (unsigned group = 0; group < batch->groups; group++) {
        PROFILE_PHASE("commitments");
        struct zkbpp_view *views = batch->views[group];
        for (unsigned party = 0; party < LAST_PARTY; party++) {
            store_bit_rows((uint8_t *)state->transcripts + (size_t)party * TRANSCRIPT_BYTES,
                           sizeof state->transcripts[0], &batch->repetition[group],
                           views[party].transcript, GATE_COUNT);
        }
        store_bit_rows((uint8_t *)state->last_key_shares, BLOCK_BYTES, &batch->repetition[group],
                       views[LAST_PARTY].key_share, LOWMC_BITS);
        PROFILE_PHASE("challenge");
        store_outputs(scratch->outputs, &rows, views);
        xof_absorb(&batch->xof, scratch->outputs, views[0].active * OUTPUTS_BYTES);
    }
}

int prover_commit(uint8_t digest[DIGEST_BYTES], struct prover_state *state,
                  struct prover_scratch *scratch, const uint8_t key[BLOCK_BYTES],
                  const struct statement *statement) {
    struct zkbpp_batch *batch = &scratch->batch;
    /* Picnic1 has no trees; its seeds come straight from the coins. */
    PROFILE_PHASE("seed-trees");
    coins_start(&batch->xof, key, statement);
    xof_squeeze(&batch->xof, (uint8_t *)state->seeds, sizeof state->seeds);
    xof_squeeze(&batch->xof, state->salt, SALT_BYTES);

    zkbpp_digest_start(&batch->xof);
    PROFILE_PHASE("online");
    implied_party_start(&scratch->implied, key, statement);
    for (size_t next = 0; next < PICNIC_REPETITIONS;) {
        batch->groups = 0;
        while (next < PICNIC_REPETITIONS && add_repetition(batch, next, 0)) {
            next++;
        }
        prove_batch(state, scratch, key, statement);
    }
    PROFILE_PHASE("online");
    const uint64_t difference = implied_party_difference(&scratch->implied, batch->runs);
    digest_finish(digest, &batch->xof, &state->commitments, state->salt, statement);
    return simulation_status(difference);
}

int prover_respond(uint8_t *response, struct prover_state *state, struct prover_scratch *scratch,
                   const struct challenge *challenge) {
    (void)scratch;
    memcpy(response, state->salt, SALT_BYTES);
    uint8_t *out = response + SALT_BYTES;
    for (size_t repetition = 0; repetition < PICNIC_REPETITIONS; repetition++) {
        const unsigned first = challenge_first_party(challenge, repetition);
        const unsigned second = (first + 1) % PARTY_COUNT;
        const unsigned hidden = (first + 2) % PARTY_COUNT;
        const struct repetition_layout layout = repetition_layout_for(first);
        memcpy(out, state->commitments.digests[repetition][hidden], DIGEST_BYTES);
#if PICNIC_UNRUH
        memcpy(out + layout.unruh, &state->commitments.unruh[repetition][hidden * UNRUH_BYTES],
               unruh_bytes(hidden));
#endif
        zkbpp_write_transcript(out + layout.transcript, second, state->transcripts[repetition],
                               state->gate_results);
        memcpy(out + layout.seeds, state->seeds[repetition][first], SEED_BYTES);
        memcpy(out + layout.seeds + SEED_BYTES, state->seeds[repetition][second], SEED_BYTES);
        if (hidden != LAST_PARTY) {
            memcpy(out + layout.key_share, state->last_key_shares[repetition], BLOCK_BYTES);
        }
        out += layout.end;
    }
    return ENGINE_OK;
}

static void read_views(struct verifier_scratch *scratch, unsigned group) {
    struct zkbpp_batch *batch = &scratch->batch;
    const uint8_t *starts[XOF_LANES];
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        starts[lane] = scratch->repetitions[LANE(batch->repetition[group], lane)];
    }
    zkbpp_read_views(batch->views[group], starts);
}

/* Empties the batch. */
static void check_batch(struct verifier_scratch *scratch, const struct statement *statement,
                        const uint8_t *salt) {
    struct zkbpp_batch *batch = &scratch->batch;
    PROFILE_PHASE("tapes");
    for (unsigned group = 0; group < batch->groups; group++) {
        read_views(scratch, group);
    }
    for (unsigned slot = 0; slot < SHOWN_PARTIES; slot++) {
        expand_tapes(batch, slot, salt);
    }
    PROFILE_PHASE("online");
    zkbpp_simulate(batch->runs, batch->views, SHOWN_PARTIES, batch->groups, &statement->offsets);
    PROFILE_PHASE("commitments");
    for (unsigned slot = 0; slot < SHOWN_PARTIES; slot++) {
        commit_views(batch, slot, &scratch->commitments);
    }
    for (unsigned group = 0; group < batch->groups; group++) {
        zkbpp_missing_output(batch->views[group][2].output, batch->views[group],
                             statement->ciphertext);
        store_outputs(scratch->outputs, &batch->repetition[group], batch->views[group]);
    }
    batch->groups = 0;
}

/* Finds each repetition in the response, and takes the hidden party's commitments from it. */
static void index_response(struct verifier_scratch *scratch, const struct challenge *challenge,
                           const uint8_t *response) {
    const uint8_t *start = response + SALT_BYTES;
    for (size_t repetition = 0; repetition < PICNIC_REPETITIONS; repetition++) {
        const unsigned first = challenge_first_party(challenge, repetition);
        const unsigned hidden = (first + 2) % PARTY_COUNT;
        const struct repetition_layout layout = repetition_layout_for(first);
        scratch->repetitions[repetition] = start;
        memcpy(scratch->commitments.digests[repetition][hidden], start, DIGEST_BYTES);
#if PICNIC_UNRUH
        memcpy(&scratch->commitments.unruh[repetition][hidden * UNRUH_BYTES], start + layout.unruh,
               unruh_bytes(hidden));
#endif
        start += layout.end;
    }
}

int verifier_recompute(uint8_t digest[DIGEST_BYTES], struct verifier_scratch *scratch,
                       const struct statement *statement, const struct challenge *challenge,
                       const uint8_t *response) {
    struct zkbpp_batch *batch = &scratch->batch;
    index_response(scratch, challenge, response);
    /* The lanes of a group must show the same parties, whose hashes have the same lengths. */
    batch->groups = 0;
    for (unsigned first = 0; first < PARTY_COUNT; first++) {
        for (size_t repetition = 0; repetition < PICNIC_REPETITIONS; repetition++) {
            while (challenge_first_party(challenge, repetition) == first &&
                   !add_repetition(batch, repetition, first)) {
                check_batch(scratch, statement, response);
            }
        }
    }
    check_batch(scratch, statement, response);
    PROFILE_PHASE("challenge");
    zkbpp_digest_start(&batch->xof);
    xof_absorb(&batch->xof, scratch->outputs, sizeof scratch->outputs);
    digest_finish(digest, &batch->xof, &scratch->commitments, response, statement);
    return ENGINE_OK;
}

#endif
