/* Keccak-p[1600] on one state and on XOF_LANES states at once. */
#include "permutation.h"

#if XOF_LANES > 1
#include "simd.h"
#endif

#if XOF_KIND != XOF_HARAKA && !XOF_INTERLEAVED

/* FIPS 202, algorithms 5 and 6. */
static const uint64_t round_constants[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808A, 0x8000000080008000,
    0x000000000000808B, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008A, 0x0000000000000088, 0x0000000080008009, 0x000000008000000A,
    0x000000008000808B, 0x800000000000008B, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800A, 0x800000008000000A,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

#define PLAN_SPILLED 1
#define PLAN_MEMORY 2
#define PLAN_REGISTERS 3

#define KECCAK_PLAN PLAN_SPILLED
#define KECCAK_WORD uint64_t
#define KECCAK_ROUND round_one
#define KECCAK_PERMUTE permute_one
#define KECCAK_ROTATE(a, n) ((a) << (n) | (a) >> ((64 - (n)) % 64))
#define KECCAK_XOR3(a, b, c) ((a) ^ ((b) ^ (c)))
#define KECCAK_CHI(a, b, c) ((a) ^ (~(b) & (c)))
#include "keccak_rounds.h"

#if XOF_LANES == 4
ALWAYS_INLINE lane_word rotate_lanes(lane_word a, int n) {
    if (n == 0) {
        return a;
    }
    if (n % 8 == 0) {
        const uint64_t bytes = 0x0706050403020100;
        const uint64_t low = bytes << n | bytes >> (64 - n);
        const uint64_t high = low + 0x0808080808080808;
        return (lane_word)_mm256_shuffle_epi8((__m256i)a,
                                              (__m256i)(lane_word){low, high, low, high});
    }
    /* More ports add than shift. */
    return (n == 1 ? a + a : a << n) | a >> (64 - n);
}

#define KECCAK_PLAN PLAN_MEMORY
#define KECCAK_ROTATE(a, n) rotate_lanes(a, n)
#define KECCAK_XOR3(a, b, c) ((a) ^ ((b) ^ (c)))
#define KECCAK_CHI(a, b, c) ((a) ^ (~(b) & (c)))
#elif XOF_LANES == 8
#define KECCAK_PLAN PLAN_REGISTERS
#define TERNARY(a, b, c, table)                                                                    \
    ((lane_word)_mm512_ternarylogic_epi64((__m512i)(a), (__m512i)(b), (__m512i)(c), table))
#define KECCAK_ROTATE(a, n) ((n) == 0 ? (a) : (lane_word)_mm512_rol_epi64((__m512i)(a), n))
#define KECCAK_XOR3(a, b, c) TERNARY(a, b, c, 0x96)
#define KECCAK_CHI(a, b, c) TERNARY(a, b, c, 0xD2)
#endif

#if XOF_LANES > 1
#define KECCAK_WORD lane_word
#define KECCAK_ROUND round_lanes
#define KECCAK_PERMUTE permute_lanes
#include "keccak_rounds.h"
#endif

#endif
