/* Keccak-p[1600] (FIPS 202, section 3) on any word type. Included once for each, after defining:
 *
 *     KECCAK_WORD, KECCAK_ROUND, KECCAK_PERMUTE   the type, and names for the two functions
 *     KECCAK_ROTATE(a, n), KECCAK_XOR3(a, b, c), KECCAK_CHI(a, b, c) = a ^ (~b & c) */

/* Row y of the output: theta's effect, rho and pi on the five words that land in it, then chi. */
#define KECCAK_ROW(y, i0, r0, i1, r1, i2, r2, i3, r3, i4, r4)                                      \
    do {                                                                                           \
        const KECCAK_WORD b0 = KECCAK_ROTATE(KECCAK_THETA(i0), r0);                                \
        const KECCAK_WORD b1 = KECCAK_ROTATE(KECCAK_THETA(i1), r1);                                \
        const KECCAK_WORD b2 = KECCAK_ROTATE(KECCAK_THETA(i2), r2);                                \
        const KECCAK_WORD b3 = KECCAK_ROTATE(KECCAK_THETA(i3), r3);                                \
        const KECCAK_WORD b4 = KECCAK_ROTATE(KECCAK_THETA(i4), r4);                                \
        out[5 * (y)] = KECCAK_CHI(b0, b1, b2);                                                     \
        out[5 * (y) + 1] = KECCAK_CHI(b1, b2, b3);                                                 \
        out[5 * (y) + 2] = KECCAK_CHI(b2, b3, b4);                                                 \
        out[5 * (y) + 3] = KECCAK_CHI(b3, b4, b0);                                                 \
        out[5 * (y) + 4] = KECCAK_CHI(b4, b0, b1);                                                 \
    } while (0)
#define KECCAK_THETA(i) KECCAK_XOR3(in[i], parity[((i) + 4) % 5], rotated[((i) + 1) % 5])

ALWAYS_INLINE void KECCAK_ROUND(KECCAK_WORD *restrict out, const KECCAK_WORD *restrict in,
                                uint64_t constant) {
    KECCAK_WORD parity[5];
    KECCAK_WORD rotated[5];
    UNROLLED
    for (int x = 0; x < 5; x++) {
        parity[x] = KECCAK_XOR3(KECCAK_XOR3(in[x], in[x + 5], in[x + 10]), in[x + 15], in[x + 20]);
        rotated[x] = KECCAK_ROTATE(parity[x], 1);
    }
    KECCAK_ROW(0, 0, 0, 6, 44, 12, 43, 18, 21, 24, 14);
    out[0] ^= constant;
    KECCAK_ROW(1, 3, 28, 9, 20, 10, 3, 16, 45, 22, 61);
    KECCAK_ROW(2, 1, 1, 7, 6, 13, 25, 19, 8, 20, 18);
    KECCAK_ROW(3, 4, 27, 5, 36, 11, 10, 17, 15, 23, 56);
    KECCAK_ROW(4, 2, 62, 8, 55, 14, 39, 15, 41, 21, 2);
}

void KECCAK_PERMUTE(KECCAK_WORD state[25]) {
    KECCAK_WORD other[25];
    for (int round = 24 - KECCAK_ROUNDS; round < 24; round += 2) {
        KECCAK_ROUND(other, state, round_constants[round]);
        KECCAK_ROUND(state, other, round_constants[round + 1]);
    }
}

#undef KECCAK_ROW
#undef KECCAK_THETA
#undef KECCAK_WORD
#undef KECCAK_ROUND
#undef KECCAK_PERMUTE
#undef KECCAK_ROTATE
#undef KECCAK_XOR3
#undef KECCAK_CHI
