/* Keys, the statement that is proved, and the prover's coins.
 *
 * Reference: "The Picnic Signature Algorithm: Specification", version 3.0. */
#include "statement.h"

#include "challenge.h"
#include "constant_time.h"
#include "crypto_declassify.h"
#include "crypto_sign.h"
#include "lowmc.h"
#include "randombytes.h"
#include "workspace.h"

#ifdef PICNIC_MASKED
#include "gadgets.h"
#endif

int crypto_sign_keypair(unsigned char *pk, unsigned char *sk) {
    uint8_t blocks[3 * BLOCK_BYTES];
    uint8_t *key = blocks;
    uint8_t *ciphertext = key + BLOCK_BYTES;
    uint8_t *plaintext = ciphertext + BLOCK_BYTES;
    /* Two requests, since NIST's generator gives other bytes for a single one. */
    randombytes(key, BLOCK_BYTES);
    randombytes(plaintext, BLOCK_BYTES);
    key[BLOCK_BYTES - 1] &= (uint8_t)~PADDING_MASK(LOWMC_BITS);
    plaintext[BLOCK_BYTES - 1] &= (uint8_t)~PADDING_MASK(LOWMC_BITS);
    lowmc_encrypt(ciphertext, key, plaintext);
    /* These two are the public key. */
    crypto_declassify(ciphertext, 2ULL * BLOCK_BYTES);
    sk[0] = pk[0] = KEY_ID;
    memcpy(sk + 1, blocks, sizeof blocks);
    memcpy(pk + 1, ciphertext, (size_t)2 * BLOCK_BYTES);
    wipe(blocks, sizeof blocks);
    wipe_shallow_stack();
    return ENGINE_OK;
}

static NEVER_INLINE int statement_init(struct statement *statement, uint8_t id,
                                       const uint8_t *blocks, const uint8_t *message,
                                       size_t message_length) {
    memcpy(statement->ciphertext, blocks, BLOCK_BYTES);
    memcpy(statement->plaintext, blocks + BLOCK_BYTES, BLOCK_BYTES);
    /* A secret key holds these as well, but they are the public key. */
    crypto_declassify(&id, sizeof id);
    crypto_declassify(statement->ciphertext, BLOCK_BYTES);
    crypto_declassify(statement->plaintext, BLOCK_BYTES);
    if (id != KEY_ID || padding_of(statement->ciphertext, LOWMC_BITS) != 0 ||
        padding_of(statement->plaintext, LOWMC_BITS) != 0) {
        return ENGINE_REJECTED;
    }
    lowmc_public_offsets(&statement->offsets, statement->plaintext);
    statement->message = message;
    statement->message_length = message_length;
    return ENGINE_OK;
}

int statement_from_public_key(struct statement *statement, const uint8_t *public_key,
                              const uint8_t *message, size_t message_length) {
    return statement_init(statement, public_key[0], public_key + 1, message, message_length);
}

#ifdef PICNIC_MASKED

int statement_from_secret_key(struct statement *statement, const uint8_t *secret_key,
                              const uint8_t *message, size_t message_length) {
    TRACE_REGION_BEGIN("public-key");
    const int status = statement_init(statement, secret_key[0], key_in(secret_key) + BLOCK_BYTES,
                                      message, message_length);
    share_fence();
    TRACE_REGION_END();
    return status;
}

#else

int statement_from_secret_key(struct statement *statement, const uint8_t *secret_key,
                              const uint8_t *message, size_t message_length) {
    const uint8_t *key = key_in(secret_key);
    TRACE_REGION_BEGIN("public-key");
    const int status =
        statement_init(statement, secret_key[0], key + BLOCK_BYTES, message, message_length);
    TRACE_REGION_END();
    if (status != ENGINE_OK) {
        return status;
    }
    uint8_t ciphertext[BLOCK_BYTES];
    lowmc_encrypt(ciphertext, key, statement->plaintext);
    /* The key's padding does not enter the cipher, so it is made to spoil the comparison. */
    ciphertext[BLOCK_BYTES - 1] |= padding_of(key, LOWMC_BITS);
    int consistent = ct_equal(ciphertext, statement->ciphertext, BLOCK_BYTES);
    wipe(ciphertext, sizeof ciphertext);
    /* The caller learns whether the key is refused. */
    crypto_declassify(&consistent, sizeof consistent);
    return consistent ? ENGINE_OK : ENGINE_REJECTED;
}

void coins_start(struct xof *coins, const uint8_t key[BLOCK_BYTES],
                 const struct statement *statement) {
    xof_init(coins);
    xof_absorb(coins, key, BLOCK_BYTES);
    xof_absorb(coins, statement->message, statement->message_length);
    xof_absorb(coins, statement->ciphertext, BLOCK_BYTES);
    xof_absorb(coins, statement->plaintext, BLOCK_BYTES);
    xof_absorb_u16(coins, LOWMC_BITS);
#if PICNIC_HEDGED
    uint8_t fresh[2 * SEED_BYTES];
    randombytes(fresh, sizeof fresh);
    xof_absorb(coins, fresh, sizeof fresh);
    wipe(fresh, sizeof fresh);
#endif
    xof_finish(coins);
}

#endif

void statement_digest(uint8_t digest[DIGEST_BYTES], struct xof *commitments,
                      const uint8_t salt[SALT_BYTES], const struct statement *statement) {
#if PICNIC_SCHEME != 1
    xof_absorb(commitments, salt, SALT_BYTES);
#endif
    xof_absorb(commitments, statement->ciphertext, BLOCK_BYTES);
    xof_absorb(commitments, statement->plaintext, BLOCK_BYTES);
#if PICNIC_SCHEME == 1
    xof_absorb(commitments, salt, SALT_BYTES);
#endif
    xof_absorb(commitments, statement->message, statement->message_length);
    xof_finish(commitments);
    xof_squeeze(commitments, digest, DIGEST_BYTES);
    /* Every verifier recomputes this digest. */
    crypto_declassify(digest, DIGEST_BYTES);
}

void challenge_next_digest(uint8_t digest[DIGEST_BYTES]) {
    struct xof xof;
    xof_init(&xof);
    xof_absorb_u8(&xof, PREFIX_CHALLENGE);
    xof_absorb(&xof, digest, DIGEST_BYTES);
    xof_finish(&xof);
    xof_squeeze(&xof, digest, DIGEST_BYTES);
}
