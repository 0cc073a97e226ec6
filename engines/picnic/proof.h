/* The three moves of a proof, which a memory strategy provides from the protocol's steps.
 * PICNIC_STRATEGY names the header that defines its three structures:
 *
 *     struct prover_state      what the prover keeps from its first move to its second
 *     struct prover_scratch    what either move needs only while it runs
 *     struct verifier_scratch
 *
 * They start undefined, and the caller wipes the prover's. For identification, PICNIC_STRATEGY_SIZE
 * names a header of macros alone that defines PROVER_STATE_BYTES, a bound on the first. */
#ifndef PICNIC_PROOF_H
#define PICNIC_PROOF_H

#include "challenge.h"
#include "crypto_declassify.h"
#include "statement.h"

#include PICNIC_STRATEGY

/* `difference` gathers the bits by which the prover's simulations missed the ciphertext. */
static inline int simulation_status(uint64_t difference) {
    /* Zero whatever the key is, unless the computation was disturbed. */
    crypto_declassify(&difference, sizeof difference);
    return difference == 0 ? ENGINE_OK : ENGINE_REJECTED;
}

/* Fails if a simulation does not end at the ciphertext, as after a fault. */
#define prover_commit ENGINE_NAMESPACE(prover_commit)
MUST_CHECK int prover_commit(uint8_t digest[DIGEST_BYTES], struct prover_state *state,
                             struct prover_scratch *scratch, const uint8_t key[BLOCK_BYTES],
                             const struct statement *statement);

/* Writes exactly response_bytes(challenge) bytes. The message may have moved since the commit.
 * A strategy that simulates again fails as the commit does. */
#define prover_respond ENGINE_NAMESPACE(prover_respond)
MUST_CHECK int prover_respond(uint8_t *response, struct prover_state *state,
                              struct prover_scratch *scratch, const struct challenge *challenge);

/* The digest that a response of the right length and padding commits to. */
#define verifier_recompute ENGINE_NAMESPACE(verifier_recompute)
MUST_CHECK int verifier_recompute(uint8_t digest[DIGEST_BYTES], struct verifier_scratch *scratch,
                                  const struct statement *statement,
                                  const struct challenge *challenge, const uint8_t *response);

#endif
