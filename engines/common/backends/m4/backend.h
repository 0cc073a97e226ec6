/* The Cortex-M4: Keccak and the masking gadgets in assembly. On any other processor this is the
 * portable back end, so that a host can check a board's implementation. */
#ifndef BACKEND_H
#define BACKEND_H

#include "../../lanes_scalar.h"

#ifdef __ARM_ARCH_7EM__
#include "keccak_m4.h"

#define BACKEND_GADGETS
#define BACKEND_INTERLEAVED
#define interleaved_permute keccak_m4_permute
#define interleaved_permute_short keccak_m4_permute_short
#define INTERLEAVED_SHORT_WORDS 10
#define interleaved_from_plain keccak_m4_interleave_lanes
#define interleaved_first_rounds keccak_m4_first_rounds
#define interleaved_xor_lanes keccak_m4_xor_lanes
#define interleaved_extract_lanes keccak_m4_extract_lanes
#endif

#endif
