#include "masked_xof.h"

#include "profile.h"

/* A call, so that the compiler cannot copy both shares through the same registers. */
ONE_SHARE void copy_share(uint64_t *out, size_t out_offset, const uint64_t *in, size_t in_offset,
                          size_t length) {
    memcpy((uint8_t *)out + out_offset, (const uint8_t *)in + in_offset, length);
}

#if MASKED_HASHING == MASKED_HASHING_NONE

void masked_xof_init(struct masked_xof *xof, enum sensitivity sensitivity) {
    (void)sensitivity;
    xof_init(&xof->plain);
    memset(xof->block, 0, sizeof xof->block);
}

void masked_xof_absorb(struct masked_xof *xof, struct encoding in, size_t length) {
    for (size_t done = 0; done < length; done += XOF_RATE) {
        const size_t taken = MIN_OF(length - done, XOF_RATE);
        FOR_EACH_SHARE(share) {
            copy_share(xof->block[share], 0, in.share[share], done, taken);
        }
        masked_decode(xof->block[0], ENCODING(xof->block), WORDS_FOR_BYTES(taken));
        xof_absorb(&xof->plain, (const uint8_t *)xof->block[0], taken);
    }
}

void masked_xof_absorb_plain(struct masked_xof *xof, const uint8_t *in, size_t length) {
    xof_absorb(&xof->plain, in, length);
}

void masked_xof_finish(struct masked_xof *xof) {
    xof_finish(&xof->plain);
}

void masked_xof_squeeze(struct masked_xof *xof, struct encoding out, size_t words) {
    masked_xof_reveal(xof, out.share[0], words);
    masked_encode(out, words);
}

void masked_xof_reveal(struct masked_xof *xof, uint64_t *out, size_t words) {
    xof_squeeze(&xof->plain, (uint8_t *)out, 8 * words);
}

#else

#define STATE_OF(xof) ENCODING((xof)->state.share)

static void start_block(struct masked_xof *xof) {
    memset(xof->block, 0, sizeof xof->block);
    xof->block_is_shared = false;
    xof->offset = 0;
}

void masked_xof_init(struct masked_xof *xof, enum sensitivity sensitivity) {
    xof->sensitivity = MASKS_HALF ? sensitivity : SENSITIVE_BOTH;
    xof->is_encoded = xof->sensitivity != SENSITIVE_OUTPUT;
    memset(xof->state.share[0], 0, sizeof xof->state.share[0]);
    if (xof->is_encoded) {
        masked_encode(STATE_OF(xof), XOF_STATE_WORDS);
    }
    start_block(xof);
}

static void permute(struct masked_xof *xof) {
    PROFILE_HASH_BEGIN();
    if (xof->is_encoded) {
        masked_rounds(&xof->state, 24 - KECCAK_ROUNDS, 24);
    } else {
        permute_one(xof->state.share[0]);
    }
    PROFILE_HASH_END(1);
}

/* The permutation between the last block in and the first block out. Half masking changes over in
 * its middle, so that 12 rounds lie between what is in the clear and what is sensitive. */
static void permute_at_the_turn(struct masked_xof *xof) {
#if MASKS_HALF
    if (xof->sensitivity != SENSITIVE_BOTH) {
        uint64_t *plain = xof->state.share[0];
        PROFILE_HASH_BEGIN();
        if (xof->is_encoded) {
            masked_rounds(&xof->state, 0, 12);
            masked_decode(plain, STATE_OF(xof), XOF_STATE_WORDS);
            plain_second_half(plain);
        } else {
            plain_first_half(plain);
            masked_encode(STATE_OF(xof), XOF_STATE_WORDS);
            masked_rounds(&xof->state, 12, 24);
        }
        PROFILE_HASH_END(1);
        xof->is_encoded = !xof->is_encoded;
        return;
    }
#endif
    permute(xof);
}

ONE_SHARE void add_share(uint64_t *state, const uint64_t *block, size_t words) {
    state_xor_words(state, (const uint8_t *)block, words);
}

static void add_block(struct masked_xof *xof, size_t words) {
    FOR_EACH_SHARE(share) {
        if (share == 0 || xof->block_is_shared) {
            add_share(xof->state.share[share], xof->block[share], words);
        }
    }
}

static void advance(struct masked_xof *xof, size_t taken) {
    xof->offset += taken;
    if (xof->offset == XOF_RATE) {
        add_block(xof, XOF_RATE_WORDS);
        permute(xof);
        start_block(xof);
    }
}

void masked_xof_absorb(struct masked_xof *xof, struct encoding in, size_t length) {
    for (size_t done = 0, taken = 0; done < length; done += taken) {
        taken = MIN_OF(length - done, XOF_RATE - xof->offset);
        FOR_EACH_SHARE(share) {
            copy_share(xof->block[share], xof->offset, in.share[share], done, taken);
        }
        xof->block_is_shared = true;
        advance(xof, taken);
    }
}

void masked_xof_absorb_plain(struct masked_xof *xof, const uint8_t *in, size_t length) {
    for (size_t done = 0, taken = 0; done < length; done += taken) {
        taken = MIN_OF(length - done, XOF_RATE - xof->offset);
        memcpy((uint8_t *)xof->block[0] + xof->offset, in + done, taken);
        advance(xof, taken);
    }
}

/* Interleaving leaves this bit in place. */
ONE_SHARE void add_last_bit(uint64_t *state) {
    state[XOF_RATE_WORDS - 1] ^= XOF_LAST_BIT;
}

void masked_xof_finish(struct masked_xof *xof) {
    ((uint8_t *)xof->block[0])[xof->offset] = XOF_DOMAIN_BYTE;
    add_block(xof, xof->offset / 8 + 1);
    add_last_bit(xof->state.share[0]);
    share_fence();
    permute_at_the_turn(xof);
    xof->offset = 0;
}

ONE_SHARE void read_share(uint64_t *out, const uint64_t *state, size_t words) {
    state_read_words(state, (uint8_t *)out, words);
}

/* Reads at most `wanted` words, as far as the block's end. Returns how many. */
static size_t read_block(struct masked_xof *xof, struct encoding out, size_t wanted) {
    if (xof->offset == XOF_RATE) {
        permute(xof);
        xof->offset = 0;
    }
    const size_t count = MIN_OF(wanted, (XOF_RATE - xof->offset) / 8);
    FOR_EACH_SHARE(share) {
        if (share == 0 || xof->is_encoded) {
            read_share(out.share[share], xof->state.share[share] + xof->offset / 8, count);
        }
    }
    xof->offset += 8 * count;
    return count;
}

void masked_xof_squeeze(struct masked_xof *xof, struct encoding out, size_t words) {
    for (size_t done = 0; done < words;) {
        done += read_block(xof, encoding_from(out, done), words - done);
    }
}

void masked_xof_reveal(struct masked_xof *xof, uint64_t *out, size_t words) {
    for (size_t done = 0, count = 0; done < words; done += count) {
        const struct encoding read = {{out + done, xof->block[1]}};
        count = read_block(xof, read, words - done);
        if (xof->is_encoded) {
            masked_decode(out + done, read, count);
        }
    }
}

#endif
