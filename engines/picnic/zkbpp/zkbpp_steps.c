#include "common.h"

#if PICNIC_SCHEME == 1

#include "zkbpp_steps.h"

#include "hashing.h"

void zkbpp_hash_seed(struct xof_queue *restrict queue, lane_word digest[DIGEST_WORDS],
                     const struct zkbpp_view *restrict view, enum hash_prefix prefix) {
    struct xof_lanes *xof = xof_queue_start(queue, view->active);
    xof_lanes_absorb_u8(xof, (uint8_t)prefix);
    xof_lanes_absorb(xof, view->seed, SEED_BYTES);
    xof_queue_output(queue, xof, digest, DIGEST_WORDS);
}

void zkbpp_hash_tape(struct xof_queue *restrict queue, struct zkbpp_view *restrict view,
                     const lane_word *restrict seed_digest, const uint8_t *restrict salt,
                     const lane_word *restrict repetition) {
    const uint64_t party = view->party;
    const uint64_t length = (party == LAST_PARTY ? 0 : BLOCK_BYTES) + TRANSCRIPT_BYTES;
    struct xof_lanes *xof = xof_queue_start(queue, view->active);
    xof_lanes_absorb(xof, seed_digest, DIGEST_BYTES);
    xof_lanes_absorb_shared(xof, salt, SALT_BYTES);
    xof_lanes_absorb_word(xof, *repetition | (party << 16 | length << 32), 6);
    xof_queue_output_swapped(queue, xof, &view->tape[party == LAST_PARTY ? BLOCK_WORDS : 0],
                             WORDS_FOR_BYTES((size_t)length));
}

/* The fields of a tape start on byte boundaries; the bits between them are dropped. */
void zkbpp_split_tape(struct zkbpp_view *view) {
    const size_t words = PICNIC_WORDS(GATE_COUNT);
    if (view->party != LAST_PARTY) {
        for (size_t index = words; BLOCK_BYTES % 8 != 0 && index-- > 0;) {
            view->tape[BLOCK_WORDS + index] =
                bits_window(view->tape + index, (size_t)8 * BLOCK_BYTES);
        }
        view->key_share[BLOCK_WORDS - 1] &= bits_mask(LOWMC_BITS, BLOCK_WORDS - 1);
    }
    view->transcript[words - 1] &= bits_mask(GATE_COUNT, words - 1);
    view->transcript[words] = lanes_broadcast(0);
}

static void read_field(lane_word *out, const uint8_t *const starts[XOF_LANES], size_t offset,
                       size_t length) {
    const uint8_t *fields[XOF_LANES];
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        fields[lane] = starts[lane] + offset;
    }
    lanes_from_bytes(out, fields, length);
}

void zkbpp_read_views(struct zkbpp_view *views, const uint8_t *const starts[XOF_LANES]) {
    const struct repetition_layout layout = repetition_layout_for(views[0].party);
    for (size_t slot = 0; slot < SHOWN_PARTIES; slot++) {
        read_field(views[slot].seed, starts, layout.seeds + slot * SEED_BYTES, SEED_BYTES);
        if (views[slot].party == LAST_PARTY) {
            read_field(views[slot].key_share, starts, layout.key_share, BLOCK_BYTES);
            bits_swap(views[slot].key_share, views[slot].key_share, LOWMC_BITS);
        }
    }
    read_field(views[2].transcript, starts, layout.transcript, TRANSCRIPT_BYTES);
    bits_swap(views[2].transcript, views[2].transcript, GATE_COUNT);
    views[2].transcript[PICNIC_WORDS(GATE_COUNT)] = lanes_broadcast(0);
}

/* One round of one group. `layer` of each run goes in as S-box inputs and out as gate results. */
ALWAYS_INLINE void simulate_group(struct lowmc_run *restrict runs, unsigned group,
                                  struct zkbpp_view *restrict views, unsigned parties, size_t round,
                                  const uint64_t offset[LAYER_WORDS]) {
    const size_t position = round * LAYER_BITS;
    struct operands operands[PARTY_COUNT];
    lane_word randomness[PARTY_COUNT][LAYER_WORDS];
    UNROLLED
    for (unsigned slot = 0; slot < parties; slot++) {
        const uint64_t takes_offset = views[slot].party == 0 ? UINT64_MAX : 0;
        lane_word inputs[LAYER_WORDS];
        UNROLLED_WORDS
        for (size_t index = 0; index < LAYER_WORDS; index++) {
            inputs[index] = runs[slot].layer[group][index] ^ (offset[index] & takes_offset);
        }
        sbox_operands(&operands[slot], inputs);
        bits_get(randomness[slot], views[slot].transcript, position, LAYER_BITS);
    }
    UNROLLED
    for (unsigned slot = 0; slot < parties; slot++) {
        const unsigned next = (slot + 1) % PARTY_COUNT;
        lane_word *gates = runs[slot].layer[group];
        lane_word change[LAYER_WORDS];
        if (next == parties) {
            bits_get(gates, views[next].transcript, position, LAYER_BITS);
        }
        UNROLLED_WORDS
        for (size_t index = 0; index < LAYER_WORDS; index++) {
            if (next != parties) {
                gates[index] = (operands[slot].left[index] & operands[slot].right[index]) ^
                               sbox_cross(&operands[slot], &operands[next], index) ^
                               randomness[slot][index] ^ randomness[next][index];
            }
            change[index] = gates[index] ^ randomness[slot][index];
        }
        bits_add(views[slot].transcript, position, change, LAYER_BITS);
    }
}

void zkbpp_start_runs(struct lowmc_run *runs, struct zkbpp_view (*views)[PARTY_COUNT],
                      unsigned parties, unsigned groups) {
    for (unsigned slot = 0; slot < parties; slot++) {
        for (unsigned group = 0; group < groups; group++) {
            memcpy(runs[slot].block[group], views[group][slot].key_share, sizeof runs->block[0]);
        }
        lowmc_start(&runs[slot], groups);
    }
}

void zkbpp_simulate_gates(struct lowmc_run *runs, struct zkbpp_view (*views)[PARTY_COUNT],
                          unsigned parties, unsigned groups, size_t round,
                          const lowmc_offsets *offsets) {
    for (unsigned group = 0; group < groups; group++) {
        if (parties == PARTY_COUNT) {
            simulate_group(runs, group, views[group], PARTY_COUNT, round, offsets->layer[round]);
        } else {
            simulate_group(runs, group, views[group], SHOWN_PARTIES, round, offsets->layer[round]);
        }
    }
}

void zkbpp_finish_runs(struct lowmc_run *runs, struct zkbpp_view (*views)[PARTY_COUNT],
                       unsigned parties, unsigned groups, const lowmc_offsets *offsets) {
    for (unsigned slot = 0; slot < parties; slot++) {
        lowmc_finish(&runs[slot]);
        for (unsigned group = 0; group < groups; group++) {
            struct zkbpp_view *view = &views[group][slot];
            for (size_t index = 0; index < BLOCK_WORDS; index++) {
                view->output[index] = runs[slot].block[group][index] ^
                                      (view->party == 0 ? offsets->output[index] : 0);
            }
        }
    }
}

void zkbpp_simulate(struct lowmc_run *runs, struct zkbpp_view (*views)[PARTY_COUNT],
                    unsigned parties, unsigned groups, const lowmc_offsets *offsets) {
    zkbpp_start_runs(runs, views, parties, groups);
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        for (unsigned slot = 0; slot < parties; slot++) {
            lowmc_read(&runs[slot], round);
        }
        zkbpp_simulate_gates(runs, views, parties, groups, round, offsets);
        for (unsigned slot = 0; slot < parties; slot++) {
            lowmc_advance(&runs[slot], round);
        }
    }
    zkbpp_finish_runs(runs, views, parties, groups, offsets);
}

void zkbpp_commit(struct xof_groups *restrict xof, lane_word *restrict hashes,
                  const struct zkbpp_view *restrict view, unsigned groups) {
    const size_t hash_stride = HASH_MAX_WORDS * sizeof *hashes;
    const size_t view_stride = PARTY_COUNT * sizeof *view;
    const lane_word prefix = lanes_broadcast(PREFIX_COMMITMENT);
    unsigned active = 0;
    for (size_t group = 0; group < groups; group++) {
        active += view[PARTY_COUNT * group].active;
    }
    xof_groups_init(xof, groups, active);
    xof_groups_absorb(xof, &prefix, 0, 1);
    xof_groups_absorb(xof, hashes, hash_stride, DIGEST_BYTES);
    xof_groups_absorb_swapped(xof, view->key_share, view_stride, BLOCK_BYTES);
    xof_groups_absorb_swapped(xof, view->transcript, view_stride, TRANSCRIPT_BYTES);
    xof_groups_absorb_swapped(xof, view->output, view_stride, BLOCK_BYTES);
    xof_groups_output(xof, hashes, hash_stride, DIGEST_WORDS);
}

#if PICNIC_UNRUH
void zkbpp_unruh(struct xof_queue *restrict queue, lane_word *value,
                 const struct zkbpp_view *restrict view, const lane_word *seed_digest) {
    const size_t length = unruh_bytes(view->party);
    struct xof_lanes *xof = xof_queue_start(queue, view->active);
    xof_lanes_absorb(xof, seed_digest, DIGEST_BYTES);
    if (view->party == LAST_PARTY) {
        hash_absorb_bits(xof, view->key_share, LOWMC_BITS);
    }
    hash_stream_bits(xof, view->transcript, GATE_COUNT);
    xof_lanes_absorb_u16(xof, lanes_broadcast(length));
    xof_queue_output(queue, xof, value, WORDS_FOR_BYTES(length));
}
#endif

#endif
