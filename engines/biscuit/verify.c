/* Verification: one pass that rebuilds both hashes. It is stricter than the designers' code, which
 * ignores padding, accepts unreduced elements and compares half of each hash.
 *
 * Reference: Bettale, Kahrobaei, Perret and Verbel, "Biscuit: New MPCitH Signature Scheme from
 * Structured Multivariate Polynomials", ACNS 2024. docs/reference/biscuit.md defines the bytes. */
#include "challenges.h"
#include "crypto_sign.h"
#include "workspace.h"

struct verifier {
    struct check check;
    struct party_stream stream;
    struct xof h1;
    struct xof h2;
    struct xof epsilons;
    uint16_t hidden[REPETITIONS];
    struct groups groups; /* this and what follows is written before it is read */
    struct tree trees[VERIFIER_TREES];
};

static void replay_repetition(struct verifier *verifier, const uint8_t *signature,
                              size_t repetition) {
    struct check *check = &verifier->check;
    const uint32_t hidden = verifier->hidden[repetition];
    groups_collect(&verifier->groups, &verifier->stream, repetition, &verifier->h1);
    PROFILE_PHASE("challenge");
    check_read_corrections(check, signature, repetition);
    challenge_bind_corrections(&verifier->h1, check);
    draw(check->epsilon, &verifier->epsilons, EQUATIONS);

    PROFILE_PHASE("online");
    unpack(check->hidden_alpha, signature + ELEMENTS_AT, HIDDEN_ALPHA_INDEX(repetition), EQUATIONS);
    check_broadcast(&verifier->h2, check, &verifier->groups, hidden);
}

MUST_CHECK static int hash_matches(struct xof *xof, const uint8_t expected[DIGEST_BYTES]) {
    uint8_t digest[DIGEST_BYTES];
    challenge_finish(digest, xof);
    return ct_equal(digest, expected, DIGEST_BYTES);
}

MUST_CHECK static int verify(struct verifier *verifier, const uint8_t *signature,
                             size_t message_length, const uint8_t *pk) {
    struct check *check = &verifier->check;
    memset(verifier, 0, offsetof(struct verifier, groups));
    system_expand(&check->system, pk);
    unpack(check->value, pk + SEED_BYTES, 0, EQUATIONS);
    vector_subtract(check->system.u0_minus_t, check->system.u0, check->value, EQUATIONS);

    PROFILE_PHASE("challenge");
    challenge_hidden_parties(verifier->hidden, &verifier->h2, signature + H2_AT);
    challenge_expand(&verifier->epsilons, signature + H1_AT);
    challenge_start(&verifier->h1, DOMAIN_H1, signature, signature + SIGNATURE_BYTES,
                    message_length);
    challenge_start(&verifier->h2, DOMAIN_H2, signature, signature + H1_AT, DIGEST_BYTES);

    const struct tree_source source = {.signature = signature, .hidden = verifier->hidden};
    trees_start(&verifier->stream.trees, source, verifier->trees);
    stream_seek(&verifier->stream, 0, 1);
    for (size_t repetition = 0; repetition < REPETITIONS; repetition++) {
        replay_repetition(verifier, signature, repetition);
    }
    const int h1_matches = hash_matches(&verifier->h1, signature + H1_AT);
    const int h2_matches = hash_matches(&verifier->h2, signature + H2_AT);
    PROFILE_PHASE("other");
    return h1_matches && h2_matches ? ENGINE_OK : ENGINE_REJECTED;
}

/* `m` is written last, and only on success, so it may overlap `sm` or `pk`. */
int crypto_sign_open(unsigned char *m, unsigned long long *mlen, const unsigned char *sm,
                     unsigned long long smlen, const unsigned char *pk) {
    *mlen = 0;
    if (smlen < SIGNATURE_BYTES || (size_t)smlen != smlen ||
        !is_well_packed(pk + SEED_BYTES, EQUATIONS) ||
        !is_well_packed(sm + ELEMENTS_AT, SIGNATURE_ELEMENTS)) {
        return ENGINE_REJECTED;
    }
    const size_t length = (size_t)smlen - SIGNATURE_BYTES;
    WORKSPACE_ACQUIRE(struct verifier, verifier);
    if (verifier == NULL) {
        return ENGINE_OUT_OF_MEMORY;
    }
    const int status = verify(verifier, sm, length, pk);
    WORKSPACE_RELEASE(verifier);
    if (status == ENGINE_OK && length > 0) {
        memmove(m, sm + SIGNATURE_BYTES, length);
        *mlen = length;
    }
    return status;
}
