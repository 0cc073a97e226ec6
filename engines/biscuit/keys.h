/* A secret key, with the values of the system's forms at the secret. */
#ifndef BISCUIT_KEYS_H
#define BISCUIT_KEYS_H

#include "system.h"

struct secret_key {
    WORD_ALIGNED element s[PADDED(UNKNOWNS)];
    element x[PADDED(EQUATIONS)]; /* X s + x0 */
    element y[PADDED(EQUATIONS)]; /* Y s + y0 */
    element t[PADDED(EQUATIONS)]; /* f(s) */
};

/* Expands the system too. Fails with ENGINE_REJECTED unless the key is well packed. */
#define secret_key_load ENGINE_NAMESPACE(secret_key_load)
MUST_CHECK int secret_key_load(struct secret_key *key, struct public_system *system,
                               struct products *products, const uint8_t sk[SECRET_KEY_BYTES]);

#endif
