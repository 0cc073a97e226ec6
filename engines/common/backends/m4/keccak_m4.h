/* Keccak-p[1600] for the Cortex-M4, in keccak_m4.S. It needs the FPU, whose registers it uses as
 * storage. Lane i of a state is words 2i, its even bits, and 2i + 1, its odd bits. */
#ifndef KECCAK_M4_H
#define KECCAK_M4_H

#include "../../common.h"

#define keccak_m4_permute ENGINE_NAMESPACE(keccak_m4_permute)
#define keccak_m4_permute_short ENGINE_NAMESPACE(keccak_m4_permute_short)
#define keccak_m4_first_rounds ENGINE_NAMESPACE(keccak_m4_first_rounds)
#define keccak_m4_interleave_lanes ENGINE_NAMESPACE(keccak_m4_interleave_lanes)
#define keccak_m4_xor_lanes ENGINE_NAMESPACE(keccak_m4_xor_lanes)
#define keccak_m4_extract_lanes ENGINE_NAMESPACE(keccak_m4_extract_lanes)

/* Applies the last `rounds` rounds: an even number from 4 to 24. Only the first `planes` planes of
 * the result, five lanes each, are valid. */
void keccak_m4_permute(uint32_t state[50], unsigned rounds, unsigned planes);

/* The same where all but the first ten lanes are zero, apart from bit 63 of lanes 16 and 20. */
void keccak_m4_permute_short(uint32_t state[50], unsigned rounds, unsigned planes);

/* Applies the first 12 rounds, which `rounds` must say. In masking/masked_keccak_m4.S. */
void keccak_m4_first_rounds(uint32_t state[50], unsigned rounds, unsigned planes);

/* Turns the plain bytes of `count` lanes into a state's form, in place. */
void keccak_m4_interleave_lanes(uint32_t *lanes, size_t count);

/* These move `count` whole lanes, 8 bytes each at any alignment, into and out of a state. */
void keccak_m4_xor_lanes(uint32_t *lanes, const uint8_t *bytes, size_t count);
void keccak_m4_extract_lanes(const uint32_t *lanes, uint8_t *bytes, size_t count);

#endif
