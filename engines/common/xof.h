/* One sponge (FIPS 202, section 4): init, absorb any number of times, finish, squeeze any
 * number of times. A sponge is a plain value and may be copied, to share a prefix. Wipe one that
 * held a secret. */
#ifndef XOF_H
#define XOF_H

#include <stdbool.h>

#include "permutation.h"

/* The padding of SHAKE, which the other two functions take over. */
#define XOF_DOMAIN_BYTE 0x1F
#define XOF_LAST_BIT ((uint64_t)1 << 63)

struct xof {
    uint64_t state[XOF_STATE_WORDS];
    uint64_t partial; /* the word that `offset` is inside: gathered so far, or still to be read */
    size_t offset;    /* bytes of the current block absorbed, or squeezed */
#if XOF_INTERLEAVED
    /* The first block is gathered in `state` as plain bytes, and then interleaved in one go. */
    bool is_plain;
#endif
};

#define xof_clear_state ENGINE_NAMESPACE(xof_clear_state)
void xof_clear_state(struct xof *xof);

/* Inline, so that the compiler knows the offsets of what follows. */
ALWAYS_INLINE void xof_init(struct xof *xof) {
    xof_clear_state(xof);
    xof->offset = 0;
#if XOF_INTERLEAVED
    xof->is_plain = true;
#endif
}

/* Where the next `length` bytes of input can simply be stored, which absorbs them, or else NULL. */
ALWAYS_INLINE uint8_t *xof_take_room(struct xof *xof, size_t length) {
#if XOF_INTERLEAVED
    if (xof->is_plain && length < XOF_RATE - xof->offset) {
        xof->offset += length;
        return (uint8_t *)xof->state + (xof->offset - length);
    }
#else
    (void)xof;
    (void)length;
#endif
    return NULL;
}

#define xof_absorb ENGINE_NAMESPACE(xof_absorb)
void xof_absorb(struct xof *xof, const uint8_t *in, size_t length);

/* The first `length` bytes of `word`, 1 to 8. Its other bytes must be zero. */
#define xof_absorb_word ENGINE_NAMESPACE(xof_absorb_word)
void xof_absorb_word(struct xof *xof, uint64_t word, unsigned length);

/* Whole words, each with its bytes reversed. */
#define xof_absorb_swapped ENGINE_NAMESPACE(xof_absorb_swapped)
void xof_absorb_swapped(struct xof *xof, const uint64_t *in, size_t count);

static inline void xof_absorb_u8(struct xof *xof, uint8_t value) {
    xof_absorb_word(xof, value, 1);
}

static inline void xof_absorb_u16(struct xof *xof, uint32_t value) {
    xof_absorb_word(xof, value & 0xFFFF, 2);
}

#define xof_finish ENGINE_NAMESPACE(xof_finish)
void xof_finish(struct xof *xof);

#define xof_squeeze ENGINE_NAMESPACE(xof_squeeze)
void xof_squeeze(struct xof *xof, uint8_t *out, size_t length);

/* Ends the input and gives the only output, in whole words. That can cost less than squeezing. */
#define xof_output ENGINE_NAMESPACE(xof_output)
void xof_output(struct xof *xof, uint8_t *out, size_t words);

#if XOF_INTERLEAVED
/* The same words as they lie in the state. They can be XORed before state_read_words(). */
#define xof_output_interleaved ENGINE_NAMESPACE(xof_output_interleaved)
void xof_output_interleaved(struct xof *xof, uint8_t *out, size_t words);
#endif

#endif
