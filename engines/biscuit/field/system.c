#include "system.h"
#include "packing.h"
#include "profile.h"

#include ROWS_KERNEL

/* One draw serves several rows, unless each leaves the rest of a byte unused. */
static void draw_rows(element *out, struct xof *xof, size_t rows) {
    const size_t at_once = FIELD_IS_BINARY && UNKNOWNS * ELEMENT_BITS % 8 != 0 ? 1 : rows;
    for (size_t row = 0; row < rows; row += at_once) {
        draw(out + row * UNKNOWNS, xof, at_once * UNKNOWNS);
    }
}

static void draw_form(struct public_system *system, struct xof *xof, element *constant, size_t row,
                      size_t end_row) {
    draw(constant, xof, EQUATIONS);
    while (row < end_row) {
        const size_t first_staged = row - row % STAGED_ROWS;
        const size_t end = MIN_OF(first_staged + STAGED_ROWS, end_row);
        draw_rows(system->staged + (row - first_staged) * UNKNOWNS, xof, end - row);
        row = end;
        if (row % STAGED_ROWS == 0 || row == MATRIX_ROWS) {
            place_staged_rows(system, first_staged);
        }
    }
}

void system_expand(struct public_system *system, const uint8_t seed[SEED_BYTES]) {
    struct xof xof;
    PROFILE_PHASE("system");
    memset(system->staged, 0, sizeof system->staged);
    xof_init(&xof);
    xof_absorb(&xof, seed, SEED_BYTES);
    xof_finish(&xof);
    draw_form(system, &xof, system->x0, X_ROW, Y_ROW);
    draw_form(system, &xof, system->y0, Y_ROW, U_ROW);
    draw_form(system, &xof, system->u0, U_ROW, MATRIX_ROWS);
    PROFILE_PHASE("other");
}
