#include "packing.h"
#include "crypto_declassify.h"

#define FILLS_BYTES (ELEMENT_BITS % 8 == 0)

/* Long vectors pass through the stack in pieces of this many elements, a whole number of bytes. */
#define PIECE 64

#if FILLS_BYTES

void pack(uint8_t *string, size_t index, const element *in, size_t count) {
    memcpy(string + index * ELEMENT_BYTES, in, count * ELEMENT_BYTES);
}

void unpack(element *out, const uint8_t *string, size_t index, size_t count) {
    memcpy(out, string + index * ELEMENT_BYTES, count * ELEMENT_BYTES);
}

#else

/* Elements move in runs that fit 56 bits, so that a run fits a word wherever in a byte it starts.
 */
#if ELEMENT_BYTES == 1
#define RUN 8

ALWAYS_INLINE lane_word close_up(lane_word slots) {
    slots = (slots & 0x00FF00FF00FF00FF) | (slots & 0xFF00FF00FF00FF00) >> (8 - ELEMENT_BITS);
    slots = (slots & 0x0000FFFF0000FFFF) | (slots & 0xFFFF0000FFFF0000) >> (16 - 2 * ELEMENT_BITS);
    return (slots & 0xFFFFFFFF) | slots >> 32 << (4 * ELEMENT_BITS);
}

ALWAYS_INLINE lane_word spread_out(lane_word bits) {
    const uint64_t pairs = LOW_BITS(2 * ELEMENT_BITS) * 0x0000000100000001;
    const uint64_t singles = LOW_BITS(ELEMENT_BITS) * 0x0001000100010001;
    bits = (bits & LOW_BITS(4 * ELEMENT_BITS)) | bits >> (4 * ELEMENT_BITS) << 32;
    bits = (bits & pairs) | (bits >> (2 * ELEMENT_BITS) & pairs) << 16;
    return (bits & singles) | (bits >> ELEMENT_BITS & singles) << 8;
}
#elif ELEMENT_BITS <= 14
#define RUN 4

ALWAYS_INLINE lane_word close_up(lane_word slots) {
    slots = (slots & 0x0000FFFF0000FFFF) | (slots & 0xFFFF0000FFFF0000) >> (16 - ELEMENT_BITS);
    return (slots & 0xFFFFFFFF) | slots >> 32 << (2 * ELEMENT_BITS);
}

ALWAYS_INLINE lane_word spread_out(lane_word bits) {
    const uint64_t singles = LOW_BITS(ELEMENT_BITS) * 0x0000000100000001;
    bits = (bits & LOW_BITS(2 * ELEMENT_BITS)) | bits >> (2 * ELEMENT_BITS) << 32;
    return (bits & singles) | (bits >> ELEMENT_BITS & singles) << 16;
}
#else
#define RUN 1
#define close_up(slots) (slots)
#define spread_out(bits) ((bits)&LOW_BITS(ELEMENT_BITS))
#endif

ALWAYS_INLINE uint64_t load_up_to_8(const void *in, size_t length) {
    return length == 8 ? load64(in) : load_short(in, length);
}

ALWAYS_INLINE void store_up_to_8(void *out, uint64_t word, size_t length) {
    if (length == 8) {
        store64(out, word);
    } else {
        store_short(out, word, length);
    }
}

ALWAYS_INLINE void pack_run(uint8_t *string, size_t bit, const element *in, size_t count) {
    const lane_word run = close_up(lanes_broadcast(load_up_to_8(in, count * ELEMENT_BYTES)));
    uint64_t bits = LANE(run, 0) << bit % 8;
    if (bit % 8 != 0) {
        bits |= string[bit / 8];
    }
    store_up_to_8(string + bit / 8, bits, BYTES_FOR_BITS(bit % 8 + count * ELEMENT_BITS));
}

ALWAYS_INLINE void unpack_run(element *out, const uint8_t *string, size_t bit, size_t count) {
    const uint64_t bits =
        load_up_to_8(string + bit / 8, BYTES_FOR_BITS(bit % 8 + count * ELEMENT_BITS));
    const lane_word run = spread_out(lanes_broadcast(bits >> bit % 8));
    store_up_to_8(out, LANE(run, 0), count * ELEMENT_BYTES);
}

/* Where every run is whole bytes, a run in each lane moves at once. */
#define RUN_BYTES (RUN * ELEMENT_BITS / 8)
#define RUNS_FILL_BYTES(index) (RUN * ELEMENT_BITS % 8 == 0 && (index)*ELEMENT_BITS % 8 == 0)
#define LANES_OF_RUNS ((size_t)XOF_LANES * RUN)

void pack(uint8_t *string, size_t index, const element *in, size_t count) {
    size_t k = 0;
    for (; RUNS_FILL_BYTES(index) && k + LANES_OF_RUNS <= count; k += LANES_OF_RUNS) {
        uint8_t *bytes = string + (index + k) * ELEMENT_BITS / 8;
        lane_word runs;
        memcpy(&runs, in + k, sizeof runs);
        runs = close_up(runs);
        UNROLLED
        for (size_t lane = 0; lane < XOF_LANES; lane++) {
            store_short(bytes + lane * RUN_BYTES, LANE(runs, lane), RUN_BYTES);
        }
    }
    for (; k + RUN <= count; k += RUN) {
        pack_run(string, (index + k) * ELEMENT_BITS, in + k, RUN);
    }
    if (k < count) {
        pack_run(string, (index + k) * ELEMENT_BITS, in + k, count - k);
    }
}

void unpack(element *out, const uint8_t *string, size_t index, size_t count) {
    size_t k = 0;
    for (; RUNS_FILL_BYTES(index) && k + LANES_OF_RUNS <= count; k += LANES_OF_RUNS) {
        const uint8_t *bytes = string + (index + k) * ELEMENT_BITS / 8;
        lane_word runs;
        UNROLLED
        for (size_t lane = 0; lane < XOF_LANES; lane++) {
            LANE(runs, lane) = load_short(bytes + lane * RUN_BYTES, RUN_BYTES);
        }
        runs = spread_out(runs);
        memcpy(out + k, &runs, sizeof runs);
    }
    for (; k + RUN <= count; k += RUN) {
        unpack_run(out + k, string, (index + k) * ELEMENT_BITS, RUN);
    }
    if (k < count) {
        unpack_run(out + k, string, (index + k) * ELEMENT_BITS, count - k);
    }
}

#endif

int is_well_packed(const uint8_t *string, size_t count) {
    const size_t bits = count * ELEMENT_BITS;
    uint32_t faults = bits % 8 != 0 ? string[bits / 8] >> bits % 8 : 0;
#if !FIELD_IS_BINARY
    element piece[PIECE];
    for (size_t done = 0; done < count; done += PIECE) {
        const size_t taken = MIN_OF(count - done, PIECE);
        unpack(piece, string, done, taken);
        for (size_t k = 0; k < taken; k++) {
            faults |= (uint32_t)(BISCUIT_Q - 1 - piece[k]) >> 31;
        }
    }
#endif
    int sound = (int)((faults - 1) >> 31);
    crypto_declassify(&sound, sizeof sound); /* true of every key that was generated here */
    return sound;
}

void absorb_packed(struct xof *xof, const element *in, size_t count) {
#if FILLS_BYTES
    xof_absorb(xof, (const uint8_t *)in, count * ELEMENT_BYTES);
#else
    uint8_t piece[PACKED_BYTES(PIECE)];
    for (size_t done = 0; done < count; done += PIECE) {
        const size_t taken = MIN_OF(count - done, PIECE);
        pack(piece, 0, in + done, taken);
        xof_absorb(xof, piece, PACKED_BYTES(taken));
    }
#endif
}

#if FIELD_IS_BINARY

void draw(element *out, struct xof *xof, size_t count) {
#if FILLS_BYTES
    xof_squeeze(xof, (uint8_t *)out, count * ELEMENT_BYTES);
#else
    uint8_t piece[PACKED_BYTES(PIECE)];
    for (size_t done = 0; done < count; done += PIECE) {
        const size_t taken = MIN_OF(count - done, PIECE);
        xof_squeeze(xof, piece, PACKED_BYTES(taken));
        unpack(out + done, piece, 0, taken);
    }
#endif
}

#else

#ifndef KERNEL_KEEPS_RESIDUES
size_t keep_residues(element *candidates, size_t count) {
    size_t kept = 0;
    for (size_t done = 0; done < count; done += PIECE) {
        const size_t taken = MIN_OF(count - done, PIECE);
        element *piece = candidates + done;
        uint8_t accepted[PIECE];
        for (size_t k = 0; k < taken; k++) {
            piece[k] &= (element)LOW_BITS(ELEMENT_BITS);
            accepted[k] = (uint8_t)(((uint32_t)piece[k] - BISCUIT_Q) >> 31);
        }
        crypto_declassify(accepted, taken);
        for (size_t k = 0; k < taken; k++) {
            candidates[kept] = piece[k];
            kept += accepted[k];
        }
    }
    return kept;
}
#endif

/* Asks for no more candidates than it lacks elements, so that the stream is never overrun. */
void draw(element *out, struct xof *xof, size_t count) {
    element candidates[PADDED(PIECE)] = {0};
    for (size_t done = 0; done < count;) {
        const size_t taken = MIN_OF(count - done, PIECE);
        xof_squeeze(xof, (uint8_t *)candidates, taken * ELEMENT_BYTES);
        const size_t kept = keep_residues(candidates, taken);
        memcpy(out + done, candidates, kept * ELEMENT_BYTES);
        done += kept;
    }
}

#endif
