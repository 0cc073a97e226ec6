#include "xof.h"
#include "constant_time.h"
#include "profile.h"

/* Swapped words reach the state in pieces of this many. */
#define PIECE_WORDS 8

void xof_clear_state(struct xof *xof) {
    /* A zero that the compiler cannot see keeps these plain stores, which beat memset() here. */
    const uint64_t zero = ct_barrier(0);
    UNROLLED
    for (int k = 0; k < XOF_STATE_WORDS; k++) {
        xof->state[k] = zero;
    }
    xof->partial = 0;
}

/* For input that xof_take_room() has refused. */
ALWAYS_INLINE void end_plain_block(struct xof *xof) {
#if XOF_INTERLEAVED
    if (xof->is_plain) {
        xof->is_plain = false;
        xof->partial = xof->state[xof->offset / 8];
        xof->state[xof->offset / 8] = 0;
        interleaved_from_plain((uint32_t *)xof->state, xof->offset / 8);
    }
#else
    (void)xof;
#endif
}

static void next_block(struct xof *xof) {
    PROFILE_HASH_BEGIN();
    permute_one(xof->state);
    PROFILE_HASH_END(1);
    xof->offset = 0;
}

ALWAYS_INLINE void flush_partial(struct xof *xof) {
    state_xor_words(&xof->state[xof->offset / 8], (const uint8_t *)&xof->partial, 1);
}

void xof_absorb_word(struct xof *xof, uint64_t word, unsigned length) {
    uint8_t *room = xof_take_room(xof, length);
    if (room != NULL) {
        store64(room, word); /* its zeros fall on zeros, at worst in the capacity */
        return;
    }
    end_plain_block(xof);
    const unsigned used = xof->offset % 8;
    size_t end = xof->offset + length;
    xof->partial |= word << (8 * used);
    if (used + length >= 8) {
        flush_partial(xof);
        xof->partial = word >> (56 - 8 * used) >> 8;
        if (end >= XOF_RATE) {
            next_block(xof);
            end -= XOF_RATE;
        }
    }
    xof->offset = end;
}

void xof_absorb(struct xof *xof, const uint8_t *in, size_t length) {
    uint8_t *room = xof_take_room(xof, length);
    if (room != NULL) {
        for (size_t k = 0; k < length / 8; k++) {
            store64(room + 8 * k, load64(in + 8 * k));
        }
        store64(room + length / 8 * 8, load_short(in + length / 8 * 8, length % 8));
        return;
    }
    end_plain_block(xof);
    if (xof->offset % 8 != 0 && length > 0) {
        const size_t taken = MIN_OF(length, 8 - xof->offset % 8);
        xof_absorb_word(xof, load_short(in, taken), (unsigned)taken);
        in += taken;
        length -= taken;
    }
    while (length >= 8) {
        const size_t count = MIN_OF(length, XOF_RATE - xof->offset) / 8;
        if (count == XOF_RATE_WORDS) { /* a constant count unrolls */
            state_xor_words(xof->state, in, XOF_RATE_WORDS);
        } else {
            state_xor_words(&xof->state[xof->offset / 8], in, count);
        }
        in += 8 * count;
        length -= 8 * count;
        xof->offset += 8 * count;
        if (xof->offset == XOF_RATE) {
            next_block(xof);
        }
    }
    if (length > 0) {
        xof->partial = load_short(in, length);
        xof->offset += length;
    }
}

void xof_absorb_swapped(struct xof *xof, const uint64_t *in, size_t count) {
    uint64_t piece[PIECE_WORDS];
    for (size_t done = 0; done < count; done += PIECE_WORDS) {
        const size_t taken = MIN_OF(count - done, PIECE_WORDS);
        for (size_t k = 0; k < taken; k++) {
            piece[k] = __builtin_bswap64(in[done + k]);
        }
        xof_absorb(xof, (const uint8_t *)piece, 8 * taken);
    }
}

ALWAYS_INLINE void add_domain_byte(struct xof *xof) {
#if XOF_INTERLEAVED
    if (xof->is_plain) {
        xof->is_plain = false;
        ((uint8_t *)xof->state)[xof->offset] = XOF_DOMAIN_BYTE;
        interleaved_from_plain((uint32_t *)xof->state, xof->offset / 8 + 1);
        return;
    }
#endif
    xof->partial |= (uint64_t)XOF_DOMAIN_BYTE << (xof->offset % 8 * 8);
    flush_partial(xof);
}

void xof_finish(struct xof *xof) {
    add_domain_byte(xof);
    xof->state[XOF_RATE_WORDS - 1] ^= XOF_LAST_BIT; /* interleaving leaves this bit in place */
    xof->offset = XOF_RATE;
}

void xof_squeeze(struct xof *xof, uint8_t *out, size_t length) {
    while (length > 0) {
        if (xof->offset == XOF_RATE) {
            next_block(xof);
        }
        size_t taken = MIN_OF(length, XOF_RATE - xof->offset);
#if XOF_INTERLEAVED
        const uint64_t *word = &xof->state[xof->offset / 8];
        const size_t used = xof->offset % 8;
        if (used == 0 && taken >= 8) {
            taken -= taken % 8;
            state_read_words(word, out, taken / 8);
        } else {
            if (used == 0) {
                state_read_words(word, (uint8_t *)&xof->partial, 1);
            }
            taken = MIN_OF(taken, 8 - used);
            store_short(out, xof->partial >> (8 * used), taken);
        }
#else
        /* A compiler that sees a bound on the length uses a string instruction, which is slow. */
        memcpy(out, (const uint8_t *)xof->state + xof->offset, ct_barrier((uint32_t)taken));
#endif
        out += taken;
        length -= taken;
        xof->offset += taken;
    }
}

#if XOF_INTERLEAVED

ALWAYS_INLINE void output(struct xof *xof, uint8_t *out, size_t words, bool interleaved) {
    bool is_short = xof->is_plain && xof->offset / 8 < INTERLEAVED_SHORT_WORDS;
    xof_finish(xof);
    for (size_t done = 0; done < words; done += XOF_RATE_WORDS, is_short = false) {
        const size_t left = words - done;
        const unsigned planes = left > XOF_RATE_WORDS ? KECCAK_PLANES : CEIL_DIV(left, 5);
        PROFILE_HASH_BEGIN();
        if (is_short) {
            interleaved_permute_short((uint32_t *)xof->state, KECCAK_ROUNDS, planes);
        } else {
            interleaved_permute((uint32_t *)xof->state, KECCAK_ROUNDS, planes);
        }
        PROFILE_HASH_END(1);
        if (interleaved) {
            memcpy(out + 8 * done, xof->state, 8 * MIN_OF(left, XOF_RATE_WORDS));
        } else {
            state_read_words(xof->state, out + 8 * done, MIN_OF(left, XOF_RATE_WORDS));
        }
    }
}

void xof_output(struct xof *xof, uint8_t *out, size_t words) {
    output(xof, out, words, false);
}

void xof_output_interleaved(struct xof *xof, uint8_t *out, size_t words) {
    output(xof, out, words, true);
}

#else

void xof_output(struct xof *xof, uint8_t *out, size_t words) {
    xof_finish(xof);
    xof_squeeze(xof, out, 8 * words);
}

#endif
