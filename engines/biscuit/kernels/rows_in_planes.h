/* Rows go into a matrix of bit planes one at a time. */
#ifndef BISCUIT_ROWS_IN_PLANES_H
#define BISCUIT_ROWS_IN_PLANES_H

#include "system.h"

/* Exchanges the bits that `mask` marks with those `distance` above them. */
ALWAYS_INLINE uint32_t swap_bits(uint32_t word, uint32_t mask, unsigned distance) {
    const uint32_t change = (word ^ word >> distance) & mask;
    return word ^ change ^ change << distance;
}

/* Bit j of byte i becomes bit i of byte j: within each quarter of the square, then across. */
ALWAYS_INLINE void transpose_bits(uint8_t out[8], const uint8_t in[8]) {
    uint32_t halves[2];
    UNROLLED
    for (size_t i = 0; i < 2; i++) {
        halves[i] = swap_bits(load32(in + 4 * i), 0x00AA00AA, 7);
        halves[i] = swap_bits(halves[i], 0x0000CCCC, 14);
    }
    const uint32_t change = (halves[1] ^ halves[0] >> 4) & 0x0F0F0F0F;
    store32(out, halves[0] ^ change << 4);
    store32(out + 4, halves[1] ^ change);
}

static void place_staged_rows(struct public_system *system, size_t first_row) {
    for (size_t octet = 0; octet < OCTETS; octet++) {
        const element *entries = &system->staged[8 * octet];
        uint8_t planes[8 * ELEMENT_BYTES];
#if ELEMENT_BYTES == 1
        transpose_bits(planes, entries);
#else
        for (size_t k = 0; k < 8; k++) {
            planes[k] = (uint8_t)entries[k];
            planes[8 + k] = (uint8_t)(entries[k] >> 8);
        }
        transpose_bits(planes, planes);
        transpose_bits(planes + 8, planes + 8);
#endif
        memcpy(system->matrix.strips[octet / TABLES][first_row][octet % TABLES], planes,
               ELEMENT_BITS);
    }
}

#endif
