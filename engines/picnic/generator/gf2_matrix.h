/* Dense matrices over GF(2) for the table generator. */
#ifndef PICNIC_GF2_MATRIX_H
#define PICNIC_GF2_MATRIX_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t rows;
    size_t columns;
    size_t row_words;
    uint64_t *words;
} gf2_matrix;

static void *required(void *memory) {
    if (memory == NULL) {
        (void)fputs("out of memory while generating the LowMC tables\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* Matrices live until gf2_release_all, which spares every sum and product its own bookkeeping. */
static struct allocation {
    struct allocation *earlier;
    uint64_t words[];
} * latest_allocation;

static gf2_matrix gf2_zero(size_t rows, size_t columns) {
    size_t row_words = (columns + 63) / 64;
    struct allocation *allocation =
        required(calloc(1, sizeof *allocation + rows * row_words * sizeof(uint64_t)));
    allocation->earlier = latest_allocation;
    latest_allocation = allocation;
    return (gf2_matrix){rows, columns, row_words, allocation->words};
}

static void gf2_release_all(void) {
    while (latest_allocation != NULL) {
        struct allocation *earlier = latest_allocation->earlier;
        free(latest_allocation);
        latest_allocation = earlier;
    }
}

static uint64_t *gf2_row(gf2_matrix matrix, size_t row) {
    return matrix.words + row * matrix.row_words;
}

/* Entries outside the matrix read as zero, which is how tables are padded. */
static unsigned gf2_entry(gf2_matrix matrix, size_t row, size_t column) {
    if (row >= matrix.rows || column >= matrix.columns) {
        return 0;
    }
    return (gf2_row(matrix, row)[column / 64] >> (column % 64)) & 1;
}

static void gf2_add_entry(gf2_matrix matrix, size_t row, size_t column, unsigned bit) {
    gf2_row(matrix, row)[column / 64] ^= (uint64_t)bit << (column % 64);
}

static void gf2_add_row(gf2_matrix target, size_t row, gf2_matrix source, size_t source_row) {
    uint64_t *to = gf2_row(target, row);
    const uint64_t *from = gf2_row(source, source_row);
    for (size_t word = 0; word < target.row_words; word++) {
        to[word] ^= from[word];
    }
}

static gf2_matrix gf2_identity(size_t size) {
    gf2_matrix identity = gf2_zero(size, size);
    for (size_t row = 0; row < size; row++) {
        gf2_add_entry(identity, row, row, 1);
    }
    return identity;
}

/* A view that shares the entries of `matrix`. */
static gf2_matrix gf2_first_rows(gf2_matrix matrix, size_t rows) {
    matrix.rows = rows;
    return matrix;
}

static gf2_matrix gf2_sum(gf2_matrix left, gf2_matrix right) {
    gf2_matrix sum = gf2_zero(left.rows, left.columns);
    for (size_t row = 0; row < left.rows; row++) {
        gf2_add_row(sum, row, left, row);
        gf2_add_row(sum, row, right, row);
    }
    return sum;
}

static gf2_matrix gf2_product(gf2_matrix left, gf2_matrix right) {
    gf2_matrix product = gf2_zero(left.rows, right.columns);
    for (size_t row = 0; row < left.rows; row++) {
        for (size_t inner = 0; inner < left.columns; inner++) {
            if (gf2_entry(left, row, inner)) {
                gf2_add_row(product, row, right, inner);
            }
        }
    }
    return product;
}

/* Gauss-Jordan elimination. Returns false if `matrix` is singular. */
static bool gf2_invert(gf2_matrix *inverse, gf2_matrix matrix) {
    size_t size = matrix.rows;
    gf2_matrix reduced = gf2_zero(size, size);
    memcpy(reduced.words, matrix.words, size * matrix.row_words * sizeof(uint64_t));
    *inverse = gf2_identity(size);
    bool regular = true;
    for (size_t column = 0; column < size && regular; column++) {
        for (size_t row = column + 1; row < size && !gf2_entry(reduced, column, column); row++) {
            if (gf2_entry(reduced, row, column)) {
                gf2_add_row(reduced, column, reduced, row);
                gf2_add_row(*inverse, column, *inverse, row);
            }
        }
        regular = gf2_entry(reduced, column, column);
        for (size_t row = 0; row < size && regular; row++) {
            if (row != column && gf2_entry(reduced, row, column)) {
                gf2_add_row(reduced, row, reduced, column);
                gf2_add_row(*inverse, row, *inverse, column);
            }
        }
    }
    return regular;
}

#endif
