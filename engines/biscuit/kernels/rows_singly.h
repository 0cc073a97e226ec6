/* Rows go into the matrix, which is stored by columns, one at a time. */
#ifndef BISCUIT_ROWS_SINGLY_H
#define BISCUIT_ROWS_SINGLY_H

#include "system.h"

static void place_staged_rows(struct public_system *system, size_t first_row) {
    for (size_t k = 0; k < UNKNOWNS; k++) {
        system->matrix.columns[k][first_row] = system->staged[k];
    }
}

#endif
