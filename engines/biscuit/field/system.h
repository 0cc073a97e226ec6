/* The public system f(s) = (X s + x0) * (Y s + y0) + (U s + u0). */
#ifndef BISCUIT_SYSTEM_H
#define BISCUIT_SYSTEM_H

#include "field.h"

/* Where each form's rows start, in the matrix and in a product. */
#define X_ROW 0
#define Y_ROW EQUATIONS
#define U_ROW (2 * EQUATIONS)

struct public_system {
    struct matrix matrix;
    element x0[PADDED(EQUATIONS)];
    element y0[PADDED(EQUATIONS)];
    union {
        element u0[PADDED(EQUATIONS)];
        element u0_minus_t[PADDED(EQUATIONS)]; /* which replaces it once the key is read */
    };
    element
        staged[STAGED_ROWS * UNKNOWNS + 16]; /* with zeros after them, to be read in any steps */
};

#define system_expand ENGINE_NAMESPACE(system_expand)
void system_expand(struct public_system *system, const uint8_t seed[SEED_BYTES]);

/* U s for vector `which` of a batch: the unit rows copy s, and the others are in the product. */
static inline void system_summand(element *out, const struct products *products, size_t which) {
    memcpy(out, products->in[which], (size_t)UNIT_ROWS * ELEMENT_BYTES);
    memcpy(out + UNIT_ROWS, &products->out[which][U_ROW],
           (size_t)(EQUATIONS - UNIT_ROWS) * ELEMENT_BYTES);
}

#endif
