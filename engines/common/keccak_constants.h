#ifndef KECCAK_CONSTANTS_H
#define KECCAK_CONSTANTS_H

/* Iota's constants (FIPS 202, algorithms 5 and 6). */
#define KECCAK_CONSTANTS(each)                                                                     \
    each(0x0000000000000001), each(0x0000000000008082), each(0x800000000000808A),                  \
        each(0x8000000080008000), each(0x000000000000808B), each(0x0000000080000001),              \
        each(0x8000000080008081), each(0x8000000000008009), each(0x000000000000008A),              \
        each(0x0000000000000088), each(0x0000000080008009), each(0x000000008000000A),              \
        each(0x000000008000808B), each(0x800000000000008B), each(0x8000000000008089),              \
        each(0x8000000000008003), each(0x8000000000008002), each(0x8000000000000080),              \
        each(0x000000000000800A), each(0x800000008000000A), each(0x8000000080008081),              \
        each(0x8000000000008080), each(0x0000000080000001), each(0x8000000080008008)

#ifndef __ASSEMBLER__
#include <stdint.h>

static const uint64_t round_constants[24] = {KECCAK_CONSTANTS(UINT64_C)};
#endif

/* Rho and pi (FIPS 202, algorithms 2 and 3). For each row y of their output, row(y, ...) is given
 * the five words that land in it, each with its rotation. */
#define KECCAK_ROWS(row)                                                                           \
    row(0, 0, 0, 6, 44, 12, 43, 18, 21, 24, 14);                                                   \
    row(1, 3, 28, 9, 20, 10, 3, 16, 45, 22, 61);                                                   \
    row(2, 1, 1, 7, 6, 13, 25, 19, 8, 20, 18);                                                     \
    row(3, 4, 27, 5, 36, 11, 10, 17, 15, 23, 56);                                                  \
    row(4, 2, 62, 8, 55, 14, 39, 15, 41, 21, 2)

#endif
