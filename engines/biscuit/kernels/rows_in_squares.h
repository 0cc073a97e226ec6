/* Rows of bytes go into the matrix, which is stored by columns, 16 at a time. */
#ifndef BISCUIT_ROWS_IN_SQUARES_H
#define BISCUIT_ROWS_IN_SQUARES_H

#include "system.h"

typedef uint8_t byte_row __attribute__((vector_size(STAGED_ROWS)));

/* Four perfect shuffles transpose a square of 16 by 16 bytes. */
static void place_staged_rows(struct public_system *system, size_t first_row) {
    for (size_t column = 0; column < UNKNOWNS; column += STAGED_ROWS) {
        byte_row square[2][STAGED_ROWS];
        UNROLLED
        for (size_t i = 0; i < STAGED_ROWS; i++) {
            memcpy(&square[0][i], &system->staged[i * UNKNOWNS + column], STAGED_ROWS);
        }
        UNROLLED
        for (size_t pass = 0; pass < 4; pass++) {
            const byte_row *from = square[pass % 2];
            byte_row *to = square[1 - pass % 2];
            UNROLLED
            for (size_t i = 0; i < 8; i++) {
                to[2 * i] = VECTOR_PICK(byte_row, from[i], from[i + 8], 0, 16, 1, 17, 2, 18, 3, 19,
                                        4, 20, 5, 21, 6, 22, 7, 23);
                to[2 * i + 1] = VECTOR_PICK(byte_row, from[i], from[i + 8], 8, 24, 9, 25, 10, 26,
                                            11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
            }
        }
        for (size_t i = 0; i < STAGED_ROWS && column + i < UNKNOWNS; i++) {
            memcpy(&system->matrix.columns[column + i][first_row], &square[0][i], STAGED_ROWS);
        }
    }
}

#endif
