/* What an engine may offer beyond crypto_sign. All of it is optional. */
#ifndef MPCBENCH_HOOKS_H
#define MPCBENCH_HOOKS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Profiling: defined by the harness, in builds with MPCBENCH_PROFILE only. */

/* Charges what follows to `name`, a string literal. Every operation starts in "other". */
void mpcbench_phase(const char *name);

/* Bracket hashing; brackets do not nest. `permutations` counts the states that carried work, so
 * idle SIMD lanes do not make the count depend on the implementation. */
void mpcbench_hash_begin(void);
void mpcbench_hash_end(unsigned permutations);

/* Three-move identification: defined by an engine whose api.h sets CRYPTO_IDENTIFICATION to 1 and
 * gives CRYPTO_ID_COMMITBYTES, CRYPTO_ID_CHALLENGEBYTES, CRYPTO_ID_RESPONSEBYTES (the most) and
 * CRYPTO_ID_STATEBYTES. `state` is the caller's, aligned to 64 bytes. Zero means success. */

#define crypto_id_commit CRYPTO_NAMESPACE(id_commit)
#define crypto_id_respond CRYPTO_NAMESPACE(id_respond)
#define crypto_id_verify CRYPTO_NAMESPACE(id_verify)

int crypto_id_commit(unsigned char *commit, void *state, const unsigned char *context,
                     unsigned long long context_length, const unsigned char *sk);

/* Wipes `state` and fails on a used one: two answers to one commit would reveal the key. */
int crypto_id_respond(unsigned char *response, unsigned long long *response_length, void *state,
                      const unsigned char *challenge);

int crypto_id_verify(const unsigned char *commit, const unsigned char *challenge,
                     const unsigned char *response, unsigned long long response_length,
                     const unsigned char *context, unsigned long long context_length,
                     const unsigned char *pk);

#ifdef __cplusplus
}
#endif

#endif
