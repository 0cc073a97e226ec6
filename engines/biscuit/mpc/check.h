/* The multiplication check of one repetition. For a set of parties whose shares sum to s, a and c,
 * with g = 1 if it holds party 0, who owns the public constants and takes the corrections:
 *
 *     A = (X s + g x0) * epsilon + a
 *     V = (Y s + g y0) * alpha + (U s + g (u0 - t)) * epsilon - c
 *
 * Over all the parties A totals alpha and V totals zero. */
#ifndef BISCUIT_CHECK_H
#define BISCUIT_CHECK_H

#include "groups.h"
#include "system.h"

struct check {
    struct public_system system;
    struct products products;

    /* The repetition at hand. */
    element delta_s[PADDED(UNKNOWNS)];
    element delta_c[PADDED(EQUATIONS)];
    element epsilon[PADDED(EQUATIONS)];
    element alpha[PADDED(EQUATIONS)];
    element hidden_alpha[PADDED(EQUATIONS)]; /* the hidden party's A */

    element value[PADDED(EQUATIONS)];
    element term[PADDED(EQUATIONS)];
    element v_total[PADDED(EQUATIONS)];
};

static inline void check_read_corrections(struct check *check, const uint8_t *signature,
                                          size_t repetition) {
    unpack(check->delta_s, signature + ELEMENTS_AT, DELTA_S_INDEX(repetition), UNKNOWNS);
    unpack(check->delta_c, signature + ELEMENTS_AT, DELTA_C_INDEX(repetition), EQUATIONS);
}

/* Makes the s of a set of parties vector `which` of the next batch for the matrix. */
#define check_load ENGINE_NAMESPACE(check_load)
void check_load(struct check *check, size_t which, const struct share *sum, int holds_party_0);

/* A of that set, once the batch has been through X. */
#define check_alpha_share ENGINE_NAMESPACE(check_alpha_share)
void check_alpha_share(element *out, struct check *check, size_t which, const struct share *sum,
                       int holds_party_0);

/* Absorbs A and V of every group into `h2`, and uses up `groups`. A signer supplies alpha. A
 * verifier names the hidden party and supplies its A, and the groups that hold it get the values
 * that make the totals right. */
#define check_broadcast ENGINE_NAMESPACE(check_broadcast)
void check_broadcast(struct xof *h2, struct check *check, struct groups *groups, uint32_t hidden);

#endif
