#include "masked_mpc.h"

#include "picnic3_rounds.h"

ONE_SHARE void read_masks(struct operands *masks, const struct kkw_tape *tape, size_t round) {
    lane_word mask[LAYER_WORDS];
    bits_get(mask, tape->word, 2 * position_of(round), LAYER_BITS);
    sbox_operands(masks, mask);
}

static void start_cross_terms(struct masked_mpc *mpc, const struct kkw_tape tape[SHARES],
                              size_t round) {
    memset(mpc->cross_terms, 0, sizeof mpc->cross_terms);
    FOR_EACH_SHARE(share) {
        read_masks(&mpc->masks[share], &tape[share], round);
    }
}

ONE_SHARE void add_at_round(lane_word *string, size_t round, const lane_word *terms) {
    bits_add(string, position_of(round), terms, LAYER_BITS);
}

static void add_cross_terms_to(struct encoding string, const struct masked_mpc *mpc, size_t round) {
    FOR_EACH_SHARE(share) {
        add_at_round(string.share[share], round, mpc->cross_terms[share]);
    }
}

static void complete_gates(struct masked_mpc *mpc, struct encoding left, struct encoding right) {
    masked_complete_and(ENCODING(mpc->cross_terms), left, right, LAYER_WORDS);
}

/* The two products of a masked value and a mask that each gate has. */
static void complete_mixed_gates(struct masked_mpc *mpc, size_t round) {
    complete_gates(mpc, ENCODING_OF(mpc->record, masked[round].left),
                   ENCODING_OF(mpc->masks, right));
    complete_gates(mpc, ENCODING_OF(mpc->record, masked[round].right),
                   ENCODING_OF(mpc->masks, left));
}

void masked_preprocess(struct masked_mpc *mpc) {
    FOR_EACH_SHARE(share) {
        mpc_preprocess(&mpc->scratch[share], &mpc->record[share], &mpc->sum[share], 1);
    }
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        start_cross_terms(mpc, mpc->sum, round);
        complete_gates(mpc, ENCODING_OF(mpc->masks, left), ENCODING_OF(mpc->masks, right));
        add_cross_terms_to(ENCODING_OF(mpc->record, aux), mpc, round);
    }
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
    start_cross_terms(mpc, mpc->sum, round);
    complete_gates(mpc, ENCODING_OF(mpc->record, masked[round].left),
                   ENCODING_OF(mpc->record, masked[round].right));
    complete_mixed_gates(mpc, round);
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
    }
    lane_word *missed = mpc->scratch[0].values.block[0];
    masked_decode(missed, ENCODING_OF(mpc->scratch, values.block[0]), BLOCK_WORDS);
    uint64_t difference = 0;
    for (size_t index = 0; index < BLOCK_WORDS; index++) {
        difference |= missed[index];
    }
    return difference;
}

void masked_broadcast(struct masked_mpc *mpc, const struct kkw_tape tape[SHARES], bool is_last) {
    FOR_EACH_SHARE(share) {
        mpc_broadcast(&mpc->scratch[share], &mpc->broadcast[share], &mpc->record[share],
                      &tape[share], 1);
        if (is_last) {
            add_aux(mpc, share);
        }
    }
    for (size_t round = 0; round < LOWMC_ROUNDS; round++) {
        start_cross_terms(mpc, tape, round);
        complete_mixed_gates(mpc, round);
        add_cross_terms_to(ENCODING_OF(mpc->broadcast, word), mpc, round);
    }
}
