/* The hashes of kkw_hashes.h that touch a secret, masked as far as MASKED_HASHING asks (Aranha et
 * al., section 5.2 and figure 7). */
#ifndef PICNIC_MASKED_HASHES_H
#define PICNIC_MASKED_HASHES_H

#include "kkw_hashes.h"
#include "masked_xof.h"

/* A hedged seed is used once and only ever hashed, so the selective variants hold it in the clear.
 * The shares of any other lie end to end. */
#define MASKS_SEEDS (MASKED_HASHING == MASKED_HASHING_ALL)
#define HELD_SEED_WORDS ((size_t)(MASKS_SEEDS ? SHARES : 1) * SEED_WORDS)

struct masked_hasher {
    struct kkw_hasher *plain; /* also gives the salt and the instance */
    struct masked_xof xof;
    struct masked_xof views;
    uint64_t bytes[SHARES][PICNIC_WORDS(AUX_BITS)]; /* a bit string on its way into a sponge */
};

/* `keys` are in bytes: the LowMC key, the ciphertext and the plaintext. Draws randomness if hedged.
 */
#define masked_coins ENGINE_NAMESPACE(masked_coins)
void masked_coins(struct masked_xof *xof, uint8_t salt[SALT_BYTES], lane_word *root_seed,
                  const struct encoding keys[3], const struct statement *statement);

#define masked_child_seeds ENGINE_NAMESPACE(masked_child_seeds)
void masked_child_seeds(struct masked_hasher *hasher, lane_word *children, lane_word *seed,
                        lane_word node);

#define masked_write_seed ENGINE_NAMESPACE(masked_write_seed)
void masked_write_seed(uint8_t out[SEED_BYTES], lane_word *seed);

#define masked_expand_tape ENGINE_NAMESPACE(masked_expand_tape)
void masked_expand_tape(struct masked_hasher *hasher, struct kkw_tape tape[SHARES], lane_word *seed,
                        lane_word party);

/* In the clear. Only the last party's takes `aux`. */
#define masked_commit ENGINE_NAMESPACE(masked_commit)
void masked_commit(struct masked_hasher *hasher, lane_word commitment[DIGEST_WORDS],
                   lane_word *seed, lane_word party, struct encoding aux);

#define masked_views_start ENGINE_NAMESPACE(masked_views_start)
void masked_views_start(struct masked_hasher *hasher, struct encoding masked_key);

#define masked_views_add ENGINE_NAMESPACE(masked_views_add)
void masked_views_add(struct masked_hasher *hasher, struct encoding broadcast);

#define masked_views_end ENGINE_NAMESPACE(masked_views_end)
void masked_views_end(struct masked_hasher *hasher, lane_word digest[DIGEST_WORDS]);

#endif
