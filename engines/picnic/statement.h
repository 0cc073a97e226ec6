/* Keys, and what a proof is about (specification, sections 5 and 6.2). */
#ifndef PICNIC_STATEMENT_H
#define PICNIC_STATEMENT_H

#include "lowmc_tables.h"
#include "xof.h"

/* "I know the key that takes this plaintext to this ciphertext", bound to a message. */
struct statement {
    uint8_t ciphertext[BLOCK_BYTES];
    uint8_t plaintext[BLOCK_BYTES];
    lowmc_offsets offsets;
    const uint8_t *message;
    size_t message_length;
};

#define statement_from_public_key ENGINE_NAMESPACE(statement_from_public_key)
MUST_CHECK int statement_from_public_key(struct statement *statement, const uint8_t *public_key,
                                         const uint8_t *message, size_t message_length);

static inline const uint8_t *key_in(const uint8_t *secret_key) {
    return secret_key + 1;
}

/* Refuses a key that does not give the ciphertext. A masked prover must not encrypt in the clear,
 * so there its own simulation does that. */
#define statement_from_secret_key ENGINE_NAMESPACE(statement_from_secret_key)
MUST_CHECK int statement_from_secret_key(struct statement *statement, const uint8_t *secret_key,
                                         const uint8_t *message, size_t message_length);

/* Makes `coins` ready to give the prover's salt and seeds. Draws randomness if hedged. */
#define coins_start ENGINE_NAMESPACE(coins_start)
void coins_start(struct xof *coins, const uint8_t key[BLOCK_BYTES],
                 const struct statement *statement);

/* Ends the hash of the commitments with the salt and the statement, in the scheme's order. */
#define statement_digest ENGINE_NAMESPACE(statement_digest)
void statement_digest(uint8_t digest[DIGEST_BYTES], struct xof *commitments,
                      const uint8_t salt[SALT_BYTES], const struct statement *statement);

#endif
