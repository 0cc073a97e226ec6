#include "check.h"

static const element zeros[PADDED(EQUATIONS)];

void check_load(struct check *check, size_t which, const struct share *sum, int holds_party_0) {
    element *s = check->products.in[which];
    share_read(s, sum, SHARE_S_AT, UNKNOWNS);
    if (holds_party_0) {
        vector_add(s, s, check->delta_s, UNKNOWNS);
    }
}

void check_alpha_share(element *out, struct check *check, size_t which, const struct share *sum,
                       int holds_party_0) {
    const element *x = &check->products.out[which][X_ROW];
    if (holds_party_0) {
        vector_add(check->term, x, check->system.x0, EQUATIONS);
        x = check->term;
    }
    share_read(out, sum, SHARE_A_AT, EQUATIONS);
    vector_multiply_add(out, x, check->epsilon, out);
}

static void compute_v(element *out, struct check *check, size_t which, const struct share *sum,
                      int holds_party_0) {
    const element *y = &check->products.out[which][Y_ROW];
    element *term = check->term;
    share_read(out, sum, SHARE_C_AT, EQUATIONS);
    system_summand(term, &check->products, which);
    if (holds_party_0) {
        vector_add(out, out, check->delta_c, EQUATIONS);
        vector_add(term, term, check->system.u0_minus_t, EQUATIONS);
    }
    vector_subtract(out, zeros, out, EQUATIONS);
    vector_multiply_add(out, term, check->epsilon, out);
    if (holds_party_0) {
        vector_add(term, y, check->system.y0, EQUATIONS);
        y = term;
    }
    vector_multiply_add(out, y, check->alpha, out);
}

static void broadcast(struct xof *h2, const element *value) {
    PROFILE_PHASE("challenge");
    absorb_packed(h2, value, EQUATIONS);
    PROFILE_PHASE("online");
}

/* Every A is hashed before any V, so a group's V waits in place of its sum. */
static void set_v_aside(struct share *sum, const element *v) {
    pack((uint8_t *)sum->drawn, 0, v, EQUATIONS);
}

#if BISCUIT_HYPERCUBE

/* Whether it is the other half of the cube, without party 0, that a verifier knows in full. */
static int is_mirrored(size_t group, uint32_t hidden) {
    return hidden != NOBODY && (hidden >> group & 1) == 0;
}

static int holds_party_0(size_t group, uint32_t hidden) {
    return !is_mirrored(group, hidden);
}

static void run_group(struct xof *h2, struct check *check, size_t which, struct share *sum,
                      size_t group, uint32_t hidden) {
    const int mirrored = is_mirrored(group, hidden);
    check_alpha_share(check->value, check, which, sum, !mirrored);
    vector_subtract(check->term, check->alpha, check->value, EQUATIONS);
    broadcast(h2, mirrored ? check->term : check->value);
    broadcast(h2, mirrored ? check->value : check->term);
    compute_v(check->value, check, which, sum, !mirrored);
    if (mirrored) {
        vector_subtract(check->value, zeros, check->value, EQUATIONS);
    }
    set_v_aside(sum, check->value);
}

#else

static int holds_party_0(size_t group, uint32_t hidden) {
    (void)hidden;
    return group == 0;
}

static void run_group(struct xof *h2, struct check *check, size_t which, struct share *sum,
                      size_t group, uint32_t hidden) {
    if (group == hidden) {
        broadcast(h2, check->hidden_alpha);
        return;
    }
    check_alpha_share(check->value, check, which, sum, group == 0);
    broadcast(h2, check->value);
    compute_v(check->value, check, which, sum, group == 0);
    vector_add(check->v_total, check->v_total, check->value, EQUATIONS);
    set_v_aside(sum, check->value);
}

#endif

/* A verifier's alpha, from the total of the parties that it knows. */
static void recover_alpha(struct check *check, size_t which, const struct share *total,
                          uint32_t hidden) {
    check_alpha_share(check->alpha, check, which, total, hidden != 0);
    vector_add(check->alpha, check->alpha, check->hidden_alpha, EQUATIONS);
}

void check_broadcast(struct xof *h2, struct check *check, struct groups *groups, uint32_t hidden) {
    struct share *sums = groups->sums;
#if BISCUIT_HYPERCUBE
    for (size_t group = 0; group < GROUPS; group++) {
        if (is_mirrored(group, hidden)) {
            share_subtract(&sums[group], &groups->total, &sums[group]);
        }
    }
#else
    memset(check->v_total, 0, sizeof check->v_total);
#endif
    /* The total goes through the matrix with the groups if their batch has room for it. */
    const int with_total = hidden != NOBODY && GROUPS < MATRIX_BATCH;
    if (hidden != NOBODY) {
        check_load(check, with_total ? GROUPS : 0, &groups->total, hidden != 0);
    }
    if (hidden != NOBODY && !with_total) {
        matrix_apply(&check->products, &check->system.matrix, 1, EQUATIONS);
        recover_alpha(check, 0, &groups->total, hidden);
    }
    for (size_t first = 0; first < GROUPS; first += MATRIX_BATCH) {
        const size_t count = MIN_OF(GROUPS - first, MATRIX_BATCH);
        for (size_t i = 0; i < count; i++) {
            check_load(check, i, &sums[first + i], holds_party_0(first + i, hidden));
        }
        matrix_apply(&check->products, &check->system.matrix, count + with_total, MATRIX_ROWS);
        if (with_total) {
            recover_alpha(check, count, &groups->total, hidden);
        }
        for (size_t i = 0; i < count; i++) {
            run_group(h2, check, i, &sums[first + i], first + i, hidden);
        }
    }
#if !BISCUIT_HYPERCUBE
    if (hidden != NOBODY) {
        vector_subtract(check->value, zeros, check->v_total, EQUATIONS);
        set_v_aside(&sums[hidden], check->value);
    }
#endif
    PROFILE_PHASE("challenge");
    for (size_t group = 0; group < GROUPS; group++) {
        xof_absorb(h2, (const uint8_t *)sums[group].drawn, PACKED_BYTES(EQUATIONS));
    }
}
