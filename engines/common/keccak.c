/* Keccak-p[1600] on one state and on XOF_LANES states at once. */
#include "permutation.h"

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
typedef uint8_t lane_bytes __attribute__((vector_size(sizeof(lane_word))));

/* The shuffle that turns each lane so that its byte k comes first. */
#define TURNED(k, base)                                                                            \
    (base) + (k), (base) + ((k) + 1) % 8, (base) + ((k) + 2) % 8, (base) + ((k) + 3) % 8,          \
        (base) + ((k) + 4) % 8, (base) + ((k) + 5) % 8, (base) + ((k) + 6) % 8,                    \
        (base) + ((k) + 7) % 8
#define FROM_BYTE(k) TURNED(k, 0), TURNED(k, 8), TURNED(k, 16), TURNED(k, 24)

ALWAYS_INLINE lane_word rotate_lanes(lane_word a, int n) {
    if (n == 0) {
        return a;
    }
    if (n == 8) {
        return (lane_word)VECTOR_PICK(lane_bytes, a, a, FROM_BYTE(7));
    }
    if (n == 56) {
        return (lane_word)VECTOR_PICK(lane_bytes, a, a, FROM_BYTE(1));
    }
    /* More ports add than shift. */
    return (n == 1 ? a + a : a << n) | a >> (64 - n);
}

#define KECCAK_PLAN PLAN_MEMORY
#define KECCAK_ROTATE(a, n) rotate_lanes(a, n)
#define KECCAK_XOR3(a, b, c) ((a) ^ ((b) ^ (c)))
#define KECCAK_CHI(a, b, c) ((a) ^ (~(b) & (c)))
#elif XOF_LANES == 8
#include "simd.h"

/* Functions, not macros, so that an emulated build expands each intrinsic once. */
static inline lane_word xor3(lane_word a, lane_word b, lane_word c) {
    return (lane_word)_mm512_ternarylogic_epi64((__m512i)a, (__m512i)b, (__m512i)c, 0x96);
}

static inline lane_word chi(lane_word a, lane_word b, lane_word c) {
    return (lane_word)_mm512_ternarylogic_epi64((__m512i)a, (__m512i)b, (__m512i)c, 0xD2);
}

#define KECCAK_PLAN PLAN_REGISTERS
#define KECCAK_ROTATE(a, n) ((n) == 0 ? (a) : (lane_word)_mm512_rol_epi64((__m512i)(a), n))
#define KECCAK_XOR3 xor3
#define KECCAK_CHI chi
#endif

#if XOF_LANES > 1
#define KECCAK_WORD lane_word
#define KECCAK_ROUND round_lanes
#define KECCAK_PERMUTE permute_lanes
#include "keccak_rounds.h"
#endif

#endif
