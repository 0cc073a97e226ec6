/* The public system f(s) = (X s + x0) * (Y s + y0) + (U s + u0). */
#ifndef BISCUIT_SYSTEM_H
#define BISCUIT_SYSTEM_H

#include "field.h"

/* Where each form's rows start, in the matrix and in a product. */
#define X_ROW 0
#define Y_ROW EQUATIONS
#define U_ROW (2 * EQUATIONS)

/* How many rows are drawn before the header named here puts them in the matrix's own order. */
#if defined(KERNEL_BINARY)
#define STAGED_ROWS 1
#define ROWS_KERNEL "rows_in_planes.h"
#elif XOF_LANES > 1 && ELEMENT_BYTES == 1
#define STAGED_ROWS 16
#define ROWS_KERNEL "rows_in_squares.h"
#else
#define STAGED_ROWS 1
#define ROWS_KERNEL "rows_singly.h"
#endif

struct public_system {
    struct matrix matrix;
    element x0[PADDED(EQUATIONS)];
    element y0[PADDED(EQUATIONS)];
    element u0[PADDED(EQUATIONS)];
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
