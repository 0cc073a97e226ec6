#include "masked_hashes.h"

#include "challenge.h"
#include "constant_time.h"
#include "randombytes.h"

#if MASKS_SEEDS
static struct encoding seed_shares(lane_word *seed) {
    return (struct encoding){{seed, seed + SEED_WORDS}};
}
#endif

static void absorb_seed(struct masked_xof *xof, lane_word *seed) {
#if MASKS_SEEDS
    masked_xof_absorb(xof, seed_shares(seed), SEED_BYTES);
#else
    masked_xof_absorb_plain(xof, (const uint8_t *)seed, SEED_BYTES);
#endif
}

static void squeeze_seed(struct masked_xof *xof, lane_word *seed) {
#if MASKS_SEEDS
    masked_xof_squeeze(xof, seed_shares(seed), SEED_WORDS);
#else
    masked_xof_reveal(xof, seed, SEED_WORDS);
#endif
}

/* The low `length` bytes. */
static void absorb_number(struct masked_xof *xof, uint32_t number, size_t length) {
    masked_xof_absorb_plain(xof, (const uint8_t *)&number, length);
}

ONE_SHARE void swap_share(lane_word *out, const lane_word *in, size_t bits) {
    bits_swap(out, in, bits);
}

static void absorb_bits(struct masked_hasher *hasher, struct masked_xof *xof, struct encoding in,
                        size_t bits) {
    FOR_EACH_SHARE(share) {
        swap_share(hasher->bytes[share], in.share[share], bits);
    }
    masked_xof_absorb(xof, ENCODING(hasher->bytes), PICNIC_BYTES(bits));
}

static void finish_with_address(struct masked_hasher *hasher, lane_word index) {
    masked_xof_absorb_plain(&hasher->xof, hasher->plain->salt, SALT_BYTES);
    absorb_number(&hasher->xof, (uint32_t)((hasher->plain->instance & 0xFFFF) | index << 16), 4);
    masked_xof_finish(&hasher->xof);
}

void masked_coins(struct masked_xof *xof, uint8_t salt[SALT_BYTES], lane_word *root_seed,
                  const struct encoding keys[3], const struct statement *statement) {
    masked_xof_init(xof, SENSITIVE_BOTH);
    masked_xof_absorb(xof, keys[0], BLOCK_BYTES);
    masked_xof_absorb_plain(xof, statement->message, statement->message_length);
    masked_xof_absorb(xof, keys[1], BLOCK_BYTES);
    masked_xof_absorb(xof, keys[2], BLOCK_BYTES);
    absorb_number(xof, LOWMC_BITS, 2);
#if PICNIC_HEDGED
    uint8_t fresh[2 * SEED_BYTES];
    randombytes(fresh, sizeof fresh);
    masked_xof_absorb_plain(xof, fresh, sizeof fresh);
    wipe(fresh, sizeof fresh);
#endif
    masked_xof_finish(xof);
    uint64_t salt_words[SALT_BYTES / 8];
    masked_xof_reveal(xof, salt_words, SALT_BYTES / 8);
    memcpy(salt, salt_words, SALT_BYTES);
    squeeze_seed(xof, root_seed);
}

void masked_child_seeds(struct masked_hasher *hasher, lane_word *children, lane_word *seed,
                        lane_word node) {
#if MASKS_SEEDS
    masked_xof_init(&hasher->xof, SENSITIVE_BOTH);
    absorb_number(&hasher->xof, PREFIX_SEED_TREE, 1);
    absorb_seed(&hasher->xof, seed);
    finish_with_address(hasher, node);
    squeeze_seed(&hasher->xof, children);
    squeeze_seed(&hasher->xof, children + HELD_SEED_WORDS);
#else
    kkw_child_seeds(hasher->plain, children, seed, &node);
#endif
}

void masked_write_seed(uint8_t out[SEED_BYTES], lane_word *seed) {
#if MASKS_SEEDS
    lane_word plain[SEED_WORDS];
    masked_decode(plain, seed_shares(seed), SEED_WORDS);
    memcpy(out, plain, SEED_BYTES);
#else
    memcpy(out, seed, SEED_BYTES);
#endif
}

ONE_SHARE void bytes_to_tape(struct kkw_tape *tape, bool is_last) {
    bits_swap(tape->word, tape->word, TAPE_BITS);
    tape->word[PICNIC_WORDS(TAPE_BITS)] = 0;
    if (is_last) {
        mpc_drop_products(tape, &(lane_word){UINT64_MAX});
    }
}

void masked_expand_tape(struct masked_hasher *hasher, struct kkw_tape tape[SHARES], lane_word *seed,
                        lane_word party) {
    masked_xof_init(&hasher->xof, MASKS_SEEDS ? SENSITIVE_BOTH : SENSITIVE_OUTPUT);
    absorb_seed(&hasher->xof, seed);
    finish_with_address(hasher, party);
    masked_xof_squeeze(&hasher->xof, ENCODING_OF(tape, word), PICNIC_WORDS(TAPE_BITS));
    FOR_EACH_SHARE(share) {
        bytes_to_tape(&tape[share], party == LAST_PARTY);
    }
}

void masked_commit(struct masked_hasher *hasher, lane_word commitment[DIGEST_WORDS],
                   lane_word *seed, lane_word party, struct encoding aux) {
#if !MASKS_SEEDS
    if (party != LAST_PARTY) {
        kkw_commit(hasher->plain, commitment, seed, &party);
        return;
    }
#endif
    masked_xof_init(&hasher->xof, SENSITIVE_INPUT);
#if PICNIC_SEPARATED
    absorb_number(&hasher->xof, PREFIX_COMMITMENT, 1);
#endif
    absorb_seed(&hasher->xof, seed);
    if (party == LAST_PARTY) {
        absorb_bits(hasher, &hasher->xof, aux, AUX_BITS);
    }
    finish_with_address(hasher, party);
    masked_xof_reveal(&hasher->xof, commitment, DIGEST_WORDS);
}

void masked_views_start(struct masked_hasher *hasher, struct encoding masked_key) {
    masked_xof_init(&hasher->views, SENSITIVE_INPUT);
    absorb_bits(hasher, &hasher->views, masked_key, LOWMC_BITS);
}

void masked_views_add(struct masked_hasher *hasher, struct encoding broadcast) {
    absorb_bits(hasher, &hasher->views, broadcast, BROADCAST_BITS);
}

void masked_views_end(struct masked_hasher *hasher, lane_word digest[DIGEST_WORDS]) {
    masked_xof_finish(&hasher->views);
    masked_xof_reveal(&hasher->views, digest, DIGEST_WORDS);
}
