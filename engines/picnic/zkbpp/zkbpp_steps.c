#include "common.h"

#if PICNIC_SCHEME == 1

#include "zkbpp_steps.h"

#include "hashing.h"

/* Starts a hash whose input begins, after an optional prefix, with the seed's own digest. */
ALWAYS_INLINE void start_from_seed(struct xof_lanes *xof, const struct zkbpp_view *view,
                                   uint8_t seed_prefix, bool is_commitment) {
    lane_word digest[DIGEST_WORDS];
    xof_lanes_init(xof, view->active);
    xof_lanes_absorb_u8(xof, seed_prefix);
    xof_lanes_absorb(xof, view->seed, SEED_BYTES);
    hash_output(xof, digest, DIGEST_WORDS);
    xof_lanes_init(xof, view->active);
    if (is_commitment) {
        xof_lanes_absorb_u8(xof, PREFIX_COMMITMENT);
    }
    xof_lanes_absorb(xof, digest, DIGEST_BYTES);
}

/* Fields of a tape start on byte boundaries; the bits between them are dropped. */
ALWAYS_INLINE void squeeze_field(struct xof_lanes *xof, lane_word *out, size_t bits) {
    xof_lanes_squeeze(xof, out, PICNIC_BYTES(bits));
    bits_swap(out, out, bits);
    out[PICNIC_WORDS(bits) - 1] &= bits_mask(bits, PICNIC_WORDS(bits) - 1);
}

void zkbpp_expand_tape(struct xof_lanes *restrict xof, struct zkbpp_view *restrict view,
                       const uint8_t *restrict salt, const lane_word *restrict repetition) {
    const uint64_t party = view->party;
    const uint64_t length = (party == LAST_PARTY ? 0 : BLOCK_BYTES) + TRANSCRIPT_BYTES;
    start_from_seed(xof, view, PREFIX_TAPE_SEED, false);
    xof_lanes_absorb_shared(xof, salt, SALT_BYTES);
    xof_lanes_absorb_word(xof, *repetition | (party << 16 | length << 32), 6);
    xof_lanes_finish(xof);
    /* In both branches, so that each knows its offset in the sponge. */
    if (party == LAST_PARTY) {
        squeeze_field(xof, view->transcript, GATE_COUNT);
    } else {
        squeeze_field(xof, view->key_share, LOWMC_BITS);
        squeeze_field(xof, view->transcript, GATE_COUNT);
    }
    view->transcript[PICNIC_WORDS(GATE_COUNT)] = lanes_broadcast(0);
}

static void read_field(lane_word *out, const uint8_t *const starts[XOF_LANES], size_t offset,
                       size_t length) {
    const uint8_t *fields[XOF_LANES];
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        fields[lane] = starts[lane] + offset;
    }
    lanes_from_bytes(out, fields, length);
}

void zkbpp_read_views(struct xof_lanes *xof, struct zkbpp_view *views,
                      const uint8_t *const starts[XOF_LANES], const uint8_t *salt,
                      const lane_word *repetition) {
    const struct repetition_layout layout = repetition_layout_for(views[0].party);
    for (size_t slot = 0; slot < 2; slot++) {
        read_field(views[slot].seed, starts, layout.seeds + slot * SEED_BYTES, SEED_BYTES);
        zkbpp_expand_tape(xof, &views[slot], salt, repetition);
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
ALWAYS_INLINE void simulate_gates(struct lowmc_run *restrict runs, unsigned group,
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

void zkbpp_simulate(struct lowmc_run *runs, struct zkbpp_view (*views)[PARTY_COUNT],
                    unsigned parties, unsigned groups, const lowmc_offsets *offsets) {
    for (unsigned slot = 0; slot < parties; slot++) {
        for (unsigned group = 0; group < groups; group++) {
            memcpy(runs[slot].block[group], views[group][slot].key_share, sizeof runs->block[0]);
        }
        lowmc_start(&runs[slot], groups);
    }
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        for (unsigned slot = 0; slot < parties; slot++) {
            lowmc_read(&runs[slot], round);
        }
        for (unsigned group = 0; group < groups; group++) {
            if (parties == PARTY_COUNT) {
                simulate_gates(runs, group, views[group], PARTY_COUNT, round,
                               offsets->layer[round]);
            } else {
                simulate_gates(runs, group, views[group], 2, round, offsets->layer[round]);
            }
        }
        for (unsigned slot = 0; slot < parties; slot++) {
            lowmc_advance(&runs[slot], round);
        }
    }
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

void zkbpp_commit(struct xof_lanes *restrict xof, lane_word *restrict commitment,
                  const struct zkbpp_view *restrict view) {
    start_from_seed(xof, view, PREFIX_COMMITMENT_SEED, true);
    hash_absorb_bits(xof, view->key_share, LOWMC_BITS);
    hash_absorb_bits(xof, view->transcript, GATE_COUNT);
    hash_absorb_bits(xof, view->output, LOWMC_BITS);
    hash_output(xof, commitment, DIGEST_WORDS);
}

#if PICNIC_UNRUH
void zkbpp_unruh(struct xof_lanes *restrict xof, lane_word *restrict value,
                 const struct zkbpp_view *restrict view) {
    const size_t length = unruh_bytes(view->party);
    start_from_seed(xof, view, PREFIX_UNRUH_SEED, false);
    if (view->party == LAST_PARTY) {
        hash_absorb_bits(xof, view->key_share, LOWMC_BITS);
    }
    hash_stream_bits(xof, view->transcript, GATE_COUNT);
    xof_lanes_absorb_u16(xof, lanes_broadcast(length));
    xof_lanes_finish(xof);
    xof_lanes_squeeze(xof, value, length);
}
#endif

#endif
