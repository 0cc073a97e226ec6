/* Key generation, and the reading of keys.
 *
 * Reference: Bettale, Kahrobaei, Perret and Verbel, "Biscuit: New MPCitH Signature Scheme from
 * Structured Multivariate Polynomials", ACNS 2024. docs/reference/biscuit.md defines the bytes. */
#include "keys.h"
#include "crypto_declassify.h"
#include "crypto_sign.h"
#include "packing.h"
#include "randombytes.h"
#include "workspace.h"

/* Where the vectors lie in a stored key's string of elements. */
#define T_INDEX UNKNOWNS
#define X_INDEX (UNKNOWNS + EQUATIONS)
#define Y_INDEX (SECRET_KEY_ELEMENTS - EQUATIONS)

static void expand_public_seed(struct public_system *system, const uint8_t stored[SEED_BYTES]) {
    uint8_t seed[SEED_BYTES];
    memcpy(seed, stored, SEED_BYTES);
    crypto_declassify(seed, SEED_BYTES); /* it is the start of the public key */
    system_expand(system, seed);
}

static void derive(struct secret_key *key, const struct public_system *system,
                   struct products *products, const uint8_t seed[SEED_BYTES]) {
    struct xof xof;
    xof_init(&xof);
    xof_absorb(&xof, seed, SEED_BYTES);
    xof_finish(&xof);
    draw(key->s, &xof, UNKNOWNS);
    wipe(&xof, sizeof xof);

    memcpy(products->in[0], key->s, sizeof key->s);
    matrix_apply(products, &system->matrix, 1, MATRIX_ROWS);
    vector_add(key->x, &products->out[0][X_ROW], system->x0, EQUATIONS);
    vector_add(key->y, &products->out[0][Y_ROW], system->y0, EQUATIONS);
    system_summand(key->t, products, 0);
    vector_add(key->t, key->t, system->u0, EQUATIONS);
    vector_multiply_add(key->t, key->x, key->y, key->t);
}

int secret_key_load(struct secret_key *key, struct public_system *system, struct products *products,
                    const uint8_t sk[SECRET_KEY_BYTES]) {
    const uint8_t *secret = sk + SEED_BYTES;
    expand_public_seed(system, sk);
#if BISCUIT_COMPACT_SK
    derive(key, system, products, secret);
#else
    if (!is_well_packed(secret, SECRET_KEY_ELEMENTS)) {
        return ENGINE_REJECTED;
    }
    unpack(key->s, secret, 0, UNKNOWNS);
    unpack(key->t, secret, T_INDEX, EQUATIONS);
    unpack(key->y, secret, Y_INDEX, EQUATIONS);
#if BISCUIT_HYPERCUBE
    (void)products;
    unpack(key->x, secret, X_INDEX, EQUATIONS);
#else
    memcpy(products->in[0], key->s, sizeof key->s);
    matrix_apply(products, &system->matrix, 1, EQUATIONS);
    vector_add(key->x, &products->out[0][X_ROW], system->x0, EQUATIONS);
#endif
#endif
    return ENGINE_OK;
}

struct generator {
    struct public_system system;
    struct products products;
    struct secret_key key;
    uint8_t seeds[2 * SEED_BYTES]; /* of the system, then of the secret */
};

static NEVER_INLINE void generate(struct generator *generator, uint8_t *pk, uint8_t *sk) {
    struct secret_key *key = &generator->key;
    randombytes(generator->seeds, sizeof generator->seeds);
    expand_public_seed(&generator->system, generator->seeds);
    derive(key, &generator->system, &generator->products, generator->seeds + SEED_BYTES);

    memcpy(pk, generator->seeds, SEED_BYTES);
    pack(pk + SEED_BYTES, 0, key->t, EQUATIONS);
    crypto_declassify(pk, PUBLIC_KEY_BYTES);
#if BISCUIT_COMPACT_SK
    memcpy(sk, generator->seeds, sizeof generator->seeds);
#else
    memcpy(sk, generator->seeds, SEED_BYTES);
    pack(sk + SEED_BYTES, 0, key->s, UNKNOWNS);
    pack(sk + SEED_BYTES, T_INDEX, key->t, EQUATIONS);
#if BISCUIT_HYPERCUBE
    pack(sk + SEED_BYTES, X_INDEX, key->x, EQUATIONS);
#endif
    pack(sk + SEED_BYTES, Y_INDEX, key->y, EQUATIONS);
#endif
}

int crypto_sign_keypair(unsigned char *pk, unsigned char *sk) {
    WORKSPACE_ACQUIRE(struct generator, generator);
    if (generator == NULL) {
        return ENGINE_OUT_OF_MEMORY;
    }
    generate(generator, pk, sk);
    WORKSPACE_RELEASE(generator);
    wipe_stack();
    return ENGINE_OK;
}
