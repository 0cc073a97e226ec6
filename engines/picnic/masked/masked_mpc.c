#include "masked_mpc.h"

ONE_SHARE void read_gate_masks(struct masked_mpc *mpc, unsigned share,
                               const struct kkw_tape *tape) {
    lane_word *inputs = mpc->input_masks[share];
    gather_rounds(inputs, tape, INPUT_MASKS);
    UNROLLED_GATES
    for (size_t index = 0; index < GATE_WORDS; index++) {
        set_gate_operands(&mpc->gate_masks[share], inputs, index);
    }
}

void masked_preprocess(struct masked_mpc *mpc) {
    FOR_EACH_SHARE(share) {
        mpc_preprocess(&mpc->scratch[share], &mpc->record[share], &mpc->sum[share], 1);
        read_gate_masks(mpc, share, &mpc->sum[share]);
    }
    masked_complete_and(ENCODING_OF(mpc->record, aux), ENCODING_OF(mpc->gate_masks, left),
                        ENCODING_OF(mpc->gate_masks, right), GATE_WORDS);
}

ONE_SHARE void read_masks(struct operands *masks, const struct kkw_tape *tape, size_t round) {
    lane_word mask[LAYER_WORDS];
    bits_get(mask, tape->word, 2 * position_of(round), LAYER_BITS);
    sbox_operands(masks, mask);
}

/* A gate has the product of its masked values, and two of a masked value and a mask. */
static void set_cross_terms(struct masked_mpc *mpc, size_t round) {
    const struct encoding terms = ENCODING(mpc->cross_terms);
    const struct encoding left = ENCODING_OF(mpc->record, masked[round].left);
    const struct encoding right = ENCODING_OF(mpc->record, masked[round].right);
    memset(mpc->cross_terms, 0, sizeof mpc->cross_terms);
    FOR_EACH_SHARE(share) {
        read_masks(&mpc->masks[share], &mpc->sum[share], round);
    }
    masked_complete_and(terms, left, right, LAYER_WORDS);
    masked_complete_and(terms, left, ENCODING_OF(mpc->masks, right), LAYER_WORDS);
    masked_complete_and(terms, right, ENCODING_OF(mpc->masks, left), LAYER_WORDS);
}

ONE_SHARE void add_aux(struct masked_mpc *mpc, unsigned share) {
    mpc_add_aux(&mpc->broadcast[share], &mpc->record[share], UINT64_MAX);
}

/* `broadcast` holds aux for the length of the run. */
ONE_SHARE void start_run(struct masked_mpc *mpc, unsigned share, const uint64_t *key) {
    bits_add_block(mpc->record[share].masked_key, (const uint8_t *)key);
    bits_clear(mpc->broadcast[share].word, STRING_WORDS(BROADCAST_BITS));
    add_aux(mpc, share);
    online_start(&mpc->scratch[share].values, &mpc->record[share], &mpc->sum[share],
                 &mpc->broadcast[share], 1);
}

ONE_SHARE void start_gates(struct masked_mpc *mpc, unsigned share, const lowmc_offsets *offsets,
                           size_t round) {
    online_gates(mpc->scratch[share].values.layer[0], &mpc->record[share], &mpc->sum[share],
                 &mpc->broadcast[share], offsets, round);
}

ONE_SHARE void end_round(struct lowmc_run *run, const lane_word *cross_terms, size_t round) {
    for (size_t index = 0; index < LAYER_WORDS; index++) {
        run->layer[0][index] ^= cross_terms[index];
    }
    lowmc_advance(run, round);
}

ONE_SHARE void end_run(struct lowmc_run *run, const lowmc_offsets *offsets) {
    lowmc_finish(run);
    for (size_t index = 0; index < BLOCK_WORDS; index++) {
        run->block[0][index] ^= offsets->output[index];
    }
}

ONE_SHARE void join_rounds(struct gate_strings *restrict values,
                           const struct kkw_record *restrict record) {
    memset(values, 0, sizeof *values);
    UNROLLED_GATES
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        bits_add(values->left, position_of(round), record->masked[round].left, LAYER_BITS);
        bits_add(values->right, position_of(round), record->masked[round].right, LAYER_BITS);
    }
}

static void online_round(struct masked_mpc *mpc, const lowmc_offsets offsets[SHARES],
                         size_t round) {
    FOR_EACH_SHARE(share) {
        lowmc_read(&mpc->scratch[share].values, round);
    }
    /* After a linear layer the gates' inputs depend on each other (appendix C.3). */
    masked_refresh(ENCODING_OF(mpc->scratch, values.layer[0]), LAYER_WORDS);
    FOR_EACH_SHARE(share) {
        start_gates(mpc, share, &offsets[share], round);
    }
    set_cross_terms(mpc, round);
    FOR_EACH_SHARE(share) {
        end_round(&mpc->scratch[share].values, mpc->cross_terms[share], round);
    }
}

uint64_t masked_online(struct masked_mpc *mpc, struct encoding key,
                       const lowmc_offsets offsets[SHARES]) {
    FOR_EACH_SHARE(share) {
        start_run(mpc, share, key.share[share]);
    }
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        online_round(mpc, offsets, round);
    }
    FOR_EACH_SHARE(share) {
        end_run(&mpc->scratch[share].values, &offsets[share]);
        join_rounds(&mpc->gate_values[share], &mpc->record[share]);
    }
    lane_word *missed = mpc->scratch[0].values.block[0];
    masked_decode(missed, ENCODING_OF(mpc->scratch, values.block[0]), BLOCK_WORDS);
    uint64_t difference = 0;
    for (size_t index = 0; index < BLOCK_WORDS; index++) {
        difference |= missed[index];
    }
    return difference;
}

/* All of a broadcast that takes its factors from one share. */
ONE_SHARE void start_broadcast(struct kkw_broadcast *restrict broadcast,
                               const struct gate_strings *restrict masks,
                               const struct gate_strings *restrict values,
                               const struct kkw_tape *restrict tape) {
    gather_rounds(broadcast->word, tape, PRODUCT_SHARES);
    UNROLLED_GATES
    for (size_t index = 0; index < GATE_WORDS; index++) {
        broadcast->word[index] ^= (values->left[index] & masks->right[index]) ^
                                  (values->right[index] & masks->left[index]);
    }
}

void masked_broadcast(struct masked_mpc *mpc, const struct kkw_tape tape[SHARES], bool is_last) {
    FOR_EACH_SHARE(share) {
        read_gate_masks(mpc, share, &tape[share]);
        start_broadcast(&mpc->broadcast[share], &mpc->gate_masks[share], &mpc->gate_values[share],
                        &tape[share]);
        if (is_last) {
            add_aux(mpc, share);
        }
    }
    const struct encoding broadcast = ENCODING_OF(mpc->broadcast, word);
    masked_complete_and(broadcast, ENCODING_OF(mpc->gate_values, left),
                        ENCODING_OF(mpc->gate_masks, right), GATE_WORDS);
    masked_complete_and(broadcast, ENCODING_OF(mpc->gate_values, right),
                        ENCODING_OF(mpc->gate_masks, left), GATE_WORDS);
}
