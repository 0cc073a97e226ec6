/* The rounds of keccak_sliced.h. They go between two buffers, a quarter at a time, and each leaves
 * theta's effects for the next. */
#include "../../permutation.h"

#if XOF_KIND != XOF_HARAKA

#include "../../keccak_constants.h"
#include "../x86/x86_intrinsics.h"
#include "keccak_sliced.h"

/* Iota's constants, sliced. */
#define SLICED_BYTE(bits, k) (((uint64_t)(bits) >> 4 * (k)&1) * 0xFF << 8 * (k))
#define SLICED_LANE(bits)                                                                          \
    (SLICED_BYTE(bits, 0) | SLICED_BYTE(bits, 1) | SLICED_BYTE(bits, 2) | SLICED_BYTE(bits, 3) |   \
     SLICED_BYTE(bits, 4) | SLICED_BYTE(bits, 5) | SLICED_BYTE(bits, 6) | SLICED_BYTE(bits, 7))
#define SLICED_HALF(bits) SLICED_LANE(bits), SLICED_LANE((bits) >> 32)
#define SLICED_QUARTER(bits, q)                                                                    \
    { SLICED_HALF((uint64_t)(bits) >> (q)), SLICED_HALF((uint64_t)(bits) >> (q)) }
#define SLICED_CONSTANT(bits)                                                                      \
    {                                                                                              \
        SLICED_QUARTER(bits, 0), SLICED_QUARTER(bits, 1), SLICED_QUARTER(bits, 2),                 \
            SLICED_QUARTER(bits, 3)                                                                \
    }
static const lane_word sliced_constants[24][SLICED_GROUPS] = {KECCAK_CONSTANTS(SLICED_CONSTANT)};

/* Quarter q of a word rotated left by n bits is another quarter, with its bytes rotated. These are
 * macros because the instruction takes only a constant expression. */
#define SOURCE(q, n) (((q) + 64 - (n)) % 4)
#define BYTES_RIGHT(q, n) (((q) + 64 - (n)) / 4 % 16)
#define TURN(word, q, n)                                                                           \
    (BYTES_RIGHT(q, n) == 0                                                                        \
         ? (word)                                                                                  \
         : (lane_word)_mm256_alignr_epi8((__m256i)(word), (__m256i)(word), BYTES_RIGHT(q, n)))

#define THETA_RHO(i, n)                                                                            \
    TURN(in->word[i][SOURCE(QUARTER, n)] ^ in->effect[(i) % 5][SOURCE(QUARTER, n)], QUARTER, n)

/* Chi and iota on row y of one quarter, whose result also goes into the columns' parities. */
ALWAYS_INLINE void finish_row(struct sliced_words *out, lane_word parity[5], const lane_word row[5],
                              int y, int quarter, const lane_word *constant) {
    UNROLLED
    for (int x = 0; x < 5; x++) {
        lane_word word = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
        /* No constant has a bit in quarter 2. */
        if (x == 0 && y == 0 && quarter != 2) {
            word ^= constant[quarter];
        }
        out->word[5 * y + x][quarter] = word;
        if (parity != NULL) {
            parity[x] = y == 0 ? word : lanes_in_register(parity[x] ^ word);
        }
    }
    /* Keeps the compiler from holding words for later rows in registers that it does not have. */
    __asm__ volatile("" ::: "memory");
}

#define ROW(y, i0, r0, i1, r1, i2, r2, i3, r3, i4, r4)                                             \
    if ((y) < rows) {                                                                              \
        const lane_word row[5] = {THETA_RHO(i0, r0), THETA_RHO(i1, r1), THETA_RHO(i2, r2),         \
                                  THETA_RHO(i3, r3), THETA_RHO(i4, r4)};                           \
        finish_row(out, parity == NULL ? NULL : parity[QUARTER], row, y, QUARTER, constant);       \
    }

/* Theta's effects on one quarter, from its parities and those of the quarter before. */
ALWAYS_INLINE void set_effects(struct sliced_words *words, lane_word parity[SLICED_GROUPS][5],
                               int quarter) {
    UNROLLED
    for (int x = 0; x < 5; x++) {
        const lane_word right = parity[SOURCE(quarter, 1)][(x + 1) % 5];
        words->effect[x][quarter] =
            parity[quarter][(x + 4) % 5] ^ (quarter == 0 ? TURN(right, 0, 1) : right);
    }
}

#define ROWS_OF_QUARTER(quarter)                                                                   \
    do {                                                                                           \
        enum { QUARTER = (quarter) };                                                              \
        KECCAK_ROWS(ROW);                                                                          \
        if (parity != NULL && QUARTER > 0) {                                                       \
            set_effects(out, parity, QUARTER);                                                     \
        }                                                                                          \
    } while (0)

/* The first `rows` rows of a round, and unless `parity` is NULL the effects for the next. */
ALWAYS_INLINE void round_sliced(struct sliced_words *out, const struct sliced_words *in,
                                lane_word parity[SLICED_GROUPS][5], int round, int rows) {
    const lane_word *constant = sliced_constants[round];
    ROWS_OF_QUARTER(0);
    ROWS_OF_QUARTER(1);
    ROWS_OF_QUARTER(2);
    ROWS_OF_QUARTER(3);
    if (parity != NULL) {
        set_effects(out, parity, 0);
    }
}

void permute_sliced(struct sliced_state *state, size_t wanted) {
    struct sliced_words *in = &state->current;
    struct sliced_words *out = &state->other;
    lane_word parity[SLICED_GROUPS][5];
    UNROLLED
    for (int quarter = 0; quarter < SLICED_GROUPS; quarter++) {
        UNROLLED
        for (int i = 0; i < XOF_STATE_WORDS; i++) {
            const lane_word word = in->word[i][quarter];
            parity[quarter][i % 5] =
                i < 5 ? word : lanes_in_register(parity[quarter][i % 5] ^ word);
        }
        if (quarter > 0) {
            set_effects(in, parity, quarter);
        }
    }
    set_effects(in, parity, 0);
    for (int round = 24 - KECCAK_ROUNDS; round < 23; round++) {
        round_sliced(out, in, parity, round, 5);
        struct sliced_words *const written = out;
        out = in;
        in = written;
    }
    round_sliced(out, in, NULL, 23, (int)CEIL_DIV(wanted, 5));
}

#endif
