/* The challenge and the shape of the response that it asks for. All of it is public.
 * zkbpp_format.c or kkw_format.c defines these functions, as the scheme requires. */
#ifndef PICNIC_CHALLENGE_H
#define PICNIC_CHALLENGE_H

#include <stdbool.h>

#include "common.h"
#include "params.h"

#if PICNIC_SCHEME == 1
#include "zkbpp_format.h"
#else
#include "kkw_format.h"
#endif

/* The first byte of a hash's input, which says what the hash is for. */
enum hash_prefix {
    PREFIX_COMMITMENT = 0,
    PREFIX_CHALLENGE = 1,
    PREFIX_SEED_TREE = 1,
    PREFIX_TAPE_SEED = 2,
    PREFIX_MERKLE_TREE = 3,
    PREFIX_COMMITMENT_SEED = 4,
    PREFIX_UNRUH_SEED = 5,
};

#define PADDING_MASK(bits) ((1U << (8 * PICNIC_BYTES(bits) - (bits))) - 1)

/* The bits that fill up the last byte of a field, which must be zero. */
static inline uint8_t padding_of(const uint8_t *field, size_t bits) {
    return field[PICNIC_BYTES(bits) - 1] & PADDING_MASK(bits);
}

#define challenge_expand ENGINE_NAMESPACE(challenge_expand)
void challenge_expand(struct challenge *challenge, const uint8_t digest[DIGEST_BYTES]);

/* Writes the start of a signature. */
#define challenge_store ENGINE_NAMESPACE(challenge_store)
void challenge_store(uint8_t stored[CHALLENGE_BYTES], const struct challenge *challenge);

/* False if no digest expands to what is stored. */
#define challenge_load ENGINE_NAMESPACE(challenge_load)
MUST_CHECK bool challenge_load(struct challenge *challenge, const uint8_t stored[CHALLENGE_BYTES]);

/* Whether `digest` leads to what is stored. Overwrites `scratch`. */
#define challenge_matches ENGINE_NAMESPACE(challenge_matches)
MUST_CHECK bool challenge_matches(struct challenge *scratch, const uint8_t digest[DIGEST_BYTES],
                                  const uint8_t stored[CHALLENGE_BYTES]);

/* A response is a signature from its salt on. */
#define response_bytes ENGINE_NAMESPACE(response_bytes)
size_t response_bytes(const struct challenge *challenge);

/* For a response of the right length. */
#define response_padding_is_zero ENGINE_NAMESPACE(response_padding_is_zero)
MUST_CHECK bool response_padding_is_zero(const struct challenge *challenge,
                                         const uint8_t *response);

/* Replaces a digest that the expansion has used up. */
#define challenge_next_digest ENGINE_NAMESPACE(challenge_next_digest)
void challenge_next_digest(uint8_t digest[DIGEST_BYTES]);

#endif
