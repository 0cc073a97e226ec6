/* Keccak-p[1600] on one state and on XOF_LANES states at once. */
#include "permutation.h"

#if XOF_KIND != XOF_HARAKA && !XOF_INTERLEAVED

#include "keccak_constants.h"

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

#ifdef KECCAK_HALVES
void permute_half(uint64_t state[XOF_STATE_WORDS], unsigned first) {
    uint64_t other[XOF_STATE_WORDS];
    uint64_t parity[5];
    for (unsigned round = first; round < first + 12; round += 2) {
        round_one(other, state, parity, round_constants[round]);
        round_one(state, other, parity, round_constants[round + 1]);
    }
}
#endif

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
