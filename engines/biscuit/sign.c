/* Signing, in three passes over the repetitions: commit, run the check, open.
 *
 * Reference: Bettale, Kahrobaei, Perret and Verbel, "Biscuit: New MPCitH Signature Scheme from
 * Structured Multivariate Polynomials", ACNS 2024. docs/reference/biscuit.md defines the bytes. */
#include "api.h"
#include "challenges.h"
#include "crypto_declassify.h"
#include "crypto_sign.h"
#include "keys.h"
#include "randombytes.h"
#include "workspace.h"

_Static_assert(CRYPTO_PUBLICKEYBYTES == PUBLIC_KEY_BYTES, "api.h disagrees with params.h");
_Static_assert(CRYPTO_SECRETKEYBYTES == SECRET_KEY_BYTES, "api.h disagrees with params.h");
_Static_assert(CRYPTO_BYTES == SIGNATURE_BYTES, "api.h disagrees with params.h");

/* What lives through the whole operation, whatever the memory strategy. */
struct signer_core {
    struct check check;
    struct secret_key key;
    struct party_stream stream;
    struct xof hash;
    struct xof epsilons;
    uint8_t roots[REPETITIONS][SEED_BYTES];
    uint16_t hidden[REPETITIONS];
};

/* Between the first pass and the second, the sums of the first LENT repetitions wait in the two
 * parts of the signature that only the last pass writes. Those of the next KEPT stay in the
 * workspace, and the others are recomputed. A budget is the RAM for workspace and signature. */
#define HIDDEN_ALPHAS_AT (ELEMENTS_AT + PACKED_BYTES(HIDDEN_ALPHA_INDEX(0)))
enum {
    IN_OPENINGS = (ELEMENTS_AT - OPENING_AT(0)) / sizeof(struct groups),
    IN_ALPHAS = (SIGNATURE_BYTES - HIDDEN_ALPHAS_AT) / sizeof(struct groups),
};
#ifdef BISCUIT_RAM_BUDGET
#define COMMITTED_RAM (sizeof(struct signer_core) + sizeof(struct groups) + SIGNATURE_BYTES)
#define SPARE_RAM (MAX_OF(BISCUIT_RAM_BUDGET, COMMITTED_RAM) - COMMITTED_RAM)
enum {
    LENT = MIN_OF(IN_OPENINGS + IN_ALPHAS, REPETITIONS),
    KEPT = MIN_OF(SPARE_RAM / sizeof(struct groups), (size_t)(REPETITIONS - LENT)),
};
#else
enum { LENT = 0, KEPT = REPETITIONS };
#endif

struct signer {
    struct signer_core core;
    union {
        struct groups groups[KEPT + (KEPT < REPETITIONS)];
        struct share opened[MATRIX_BATCH]; /* hidden parties' shares, in the last pass */
    };
    struct tree trees[SIGNER_TREES];
#ifndef BISCUIT_RAM_BUDGET
    element epsilons[REPETITIONS][EQUATIONS];
#endif
};

static struct groups *groups_of(struct signer *signer, int repetition) {
    return &signer->groups[repetition < LENT ? KEPT : MIN_OF(repetition - LENT, KEPT)];
}

static uint8_t *lent_room(uint8_t *signature, int repetition) {
    return repetition < IN_OPENINGS
               ? signature + OPENING_AT(0) + repetition * sizeof(struct groups)
               : signature + HIDDEN_ALPHAS_AT + (repetition - IN_OPENINGS) * sizeof(struct groups);
}

static void draw_coins(struct signer_core *core, uint8_t salt[DIGEST_BYTES], const uint8_t *sk,
                       const uint8_t *message, size_t length) {
    randombytes(salt, DIGEST_BYTES);
    xof_init(&core->hash);
    xof_absorb(&core->hash, salt, DIGEST_BYTES);
    xof_absorb(&core->hash, sk, SECRET_KEY_BYTES);
    xof_absorb(&core->hash, message, length);
    challenge_finish(salt, &core->hash);
    xof_squeeze(&core->hash, (uint8_t *)core->roots, sizeof core->roots);
}

/* The corrections that make the shares sum to s and to a * y. */
static void correct(struct check *check, const struct secret_key *key, const struct share *total) {
    share_read(check->delta_s, total, SHARE_S_AT, UNKNOWNS);
    vector_subtract(check->delta_s, key->s, check->delta_s, UNKNOWNS);
    share_read(check->value, total, SHARE_A_AT, EQUATIONS);
    share_read(check->term, total, SHARE_C_AT, EQUATIONS);
    memset(check->delta_c, 0, sizeof check->delta_c);
    vector_subtract(check->term, check->delta_c, check->term, EQUATIONS);
    vector_multiply_add(check->delta_c, check->value, key->y, check->term);
}

static void commit(struct signer *signer, uint8_t *signature, size_t message_length) {
    struct signer_core *core = &signer->core;
    struct check *check = &core->check;
    PROFILE_PHASE("challenge");
    challenge_start(&core->hash, DOMAIN_H1, signature, signature + SIGNATURE_BYTES, message_length);
    stream_seek(&core->stream, 0, 1);
    for (int repetition = 0; repetition < REPETITIONS; repetition++) {
        struct groups *groups = groups_of(signer, repetition);
        groups_collect(groups, &core->stream, repetition, &core->hash);
        if (repetition < LENT) {
            memcpy(lent_room(signature, repetition), groups, sizeof *groups);
        }
        PROFILE_PHASE("preprocessing");
        correct(check, &core->key, &groups->total);
        pack(signature + ELEMENTS_AT, DELTA_S_INDEX(repetition), check->delta_s, UNKNOWNS);
        pack(signature + ELEMENTS_AT, DELTA_C_INDEX(repetition), check->delta_c, EQUATIONS);
        PROFILE_PHASE("challenge");
        challenge_bind_corrections(&core->hash, check);
    }
    challenge_finish(signature + H1_AT, &core->hash);
    crypto_declassify(signature + H1_AT, DIGEST_BYTES); /* part of the signature */
}

static void run_checks(struct signer *signer, uint8_t *signature) {
    struct signer_core *core = &signer->core;
    struct check *check = &core->check;
    challenge_expand(&core->epsilons, signature + H1_AT);
    challenge_start(&core->hash, DOMAIN_H2, signature, signature + H1_AT, DIGEST_BYTES);
    stream_seek(&core->stream, LENT + KEPT, 0);
    for (int repetition = 0; repetition < REPETITIONS; repetition++) {
        struct groups *groups = groups_of(signer, repetition);
        draw(check->epsilon, &core->epsilons, EQUATIONS);
#ifndef BISCUIT_RAM_BUDGET
        memcpy(signer->epsilons[repetition], check->epsilon, sizeof signer->epsilons[0]);
#endif
        if (repetition < LENT) {
            memcpy(groups, lent_room(signature, repetition), sizeof *groups);
        } else if (repetition >= LENT + KEPT) {
            groups_collect(groups, &core->stream, repetition, NULL);
        }
        PROFILE_PHASE("online");
        check_read_corrections(check, signature, repetition);
        share_read(check->alpha, &groups->total, SHARE_A_AT, EQUATIONS);
        vector_multiply_add(check->alpha, core->key.x, check->epsilon, check->alpha);
        check_broadcast(&core->hash, check, groups, NOBODY);
    }
    challenge_finish(signature + H2_AT, &core->hash);
    crypto_declassify(signature + H2_AT, DIGEST_BYTES); /* part of the signature */
}

static void recall_epsilon(struct signer *signer, const uint8_t *signature, size_t repetition) {
    struct signer_core *core = &signer->core;
#ifdef BISCUIT_RAM_BUDGET
    PROFILE_PHASE("challenge");
    if (repetition == 0) {
        challenge_expand(&core->epsilons, signature + H1_AT);
    }
    draw(core->check.epsilon, &core->epsilons, EQUATIONS);
#else
    (void)signature;
    memcpy(core->check.epsilon, signer->epsilons[repetition], sizeof signer->epsilons[0]);
#endif
}

/* The hidden parties are derived again, which costs far less than storing every party. */
static void derive_hidden_parties(struct signer_core *core, uint8_t *signature, size_t first) {
    struct party_batch *batch = &core->stream.batch;
    struct trees *trees = &core->stream.trees;
    PROFILE_PHASE("seed-trees");
    batch->count = 0;
    for (size_t repetition = first; repetition < MIN_OF(first + HASHES_AT_ONCE, REPETITIONS);
         repetition++) {
        trees_open(signature + OPENING_AT(repetition), trees, repetition, core->hidden[repetition]);
        batch_append(batch, trees, repetition, core->hidden[repetition]);
    }
    batch_derive(batch, trees, SHARE_C_AT, 1);
}

static void write_hidden_alphas(struct signer *signer, uint8_t *signature, size_t first,
                                size_t count) {
    struct check *check = &signer->core.check;
    const uint16_t *hidden = &signer->core.hidden[first];
    PROFILE_PHASE("online");
    for (size_t i = 0; i < count; i++) {
        share_decode(&signer->opened[i]);
        check_read_corrections(check, signature, first + i);
        check_load(check, i, &signer->opened[i], hidden[i] == 0);
    }
    matrix_apply(&check->products, &check->system.matrix, count, EQUATIONS);
    for (size_t i = 0; i < count; i++) {
        recall_epsilon(signer, signature, first + i);
        PROFILE_PHASE("online");
        check_alpha_share(check->hidden_alpha, check, i, &signer->opened[i], hidden[i] == 0);
        pack(signature + ELEMENTS_AT, HIDDEN_ALPHA_INDEX(first + i), check->hidden_alpha,
             EQUATIONS);
    }
}

static void open_repetitions(struct signer *signer, uint8_t *signature) {
    struct signer_core *core = &signer->core;
    const struct party_batch *batch = &core->stream.batch;
    challenge_hidden_parties(core->hidden, &core->hash, signature + H2_AT);
    for (size_t repetition = 0; repetition < REPETITIONS; repetition++) {
        const size_t party = repetition % HASHES_AT_ONCE;
        const size_t which = repetition % MATRIX_BATCH;
        if (party == 0) {
            derive_hidden_parties(core, signature, repetition);
        }
        memcpy(signature + COMMITMENT_AT(repetition), batch->commitments[party], DIGEST_BYTES);
        signer->opened[which] = batch->shares[party];
        if (which + 1 == MATRIX_BATCH || repetition + 1 == REPETITIONS) {
            write_hidden_alphas(signer, signature, repetition - which, which + 1);
        }
    }
}

/* The key and the message are consumed before anything is written, so either may overlap `sm`. */
static NEVER_INLINE int sign_message(struct signer *signer, uint8_t *sm, const uint8_t *message,
                                     size_t length, const uint8_t *sk) {
    struct signer_core *core = &signer->core;
    struct check *check = &core->check;
    uint8_t salt[DIGEST_BYTES];
    memset(core, 0, sizeof *core);
    const int status = secret_key_load(&core->key, &check->system, &check->products, sk);
    if (status != ENGINE_OK) {
        return status;
    }
    vector_subtract(check->system.u0_minus_t, check->system.u0, core->key.t, EQUATIONS);
    draw_coins(core, salt, sk, message, length);
    if (length > 0) {
        memmove(sm + SIGNATURE_BYTES, message, length);
    }
    memcpy(sm + SALT_AT, salt, DIGEST_BYTES);

    const struct tree_source source = {.signature = sm, .roots = (const uint8_t *)core->roots};
    trees_start(&core->stream.trees, source, signer->trees);
    commit(signer, sm, length);
    run_checks(signer, sm);
    open_repetitions(signer, sm);
    PROFILE_PHASE("other");
    crypto_declassify(sm, SIGNATURE_BYTES);
    return ENGINE_OK;
}

int crypto_sign(unsigned char *sm, unsigned long long *smlen, const unsigned char *m,
                unsigned long long mlen, const unsigned char *sk) {
    *smlen = 0;
    if (mlen > SIZE_MAX - SIGNATURE_BYTES) {
        return ENGINE_REJECTED;
    }
    WORKSPACE_ACQUIRE(struct signer, signer);
    if (signer == NULL) {
        return ENGINE_OUT_OF_MEMORY;
    }
    const int status = sign_message(signer, sm, m, (size_t)mlen, sk);
    WORKSPACE_RELEASE(signer);
    wipe_stack();
    if (status == ENGINE_OK) {
        *smlen = SIGNATURE_BYTES + mlen;
    }
    return status;
}
