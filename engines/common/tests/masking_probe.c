/* Gives the tests, through ctypes, the gadgets and the masked sponge, with masks that they choose.
 * The second share of a string starts SHARE_WORDS after the first. */
#include "masking/masked_xof.h"
#include "mpcbench_hooks.h"

#define SHARE_WORDS 128

struct piece {
    unsigned is_shared;
    unsigned length;
};

static const uint32_t *next_mask;

void mpcbench_masks(uint32_t *words, size_t count) {
    memcpy(words, next_mask, count * sizeof *words);
    next_mask += count;
}

void probe_give_masks(const uint32_t *masks) {
    next_mask = masks;
}

unsigned probe_mask_words_used(const uint32_t *masks) {
    return (unsigned)(next_mask - masks);
}

static struct encoding shares_at(uint64_t *words) {
    return (struct encoding){{words, words + SHARE_WORDS}};
}

void probe_refresh(uint64_t *value, unsigned words) {
    masked_refresh(shares_at(value), words);
}

void probe_encode(uint64_t *value, unsigned words) {
    masked_encode(shares_at(value), words);
}

void probe_decode(uint64_t *value, unsigned words) {
    masked_decode(value, shares_at(value), words);
}

void probe_complete_and(uint64_t *sum, uint64_t *x, uint64_t *y, unsigned words) {
    masked_complete_and(shares_at(sum), shares_at(x), shares_at(y), words);
}

/* Each piece is a string of `in`, and a plain one is its first share. Output comes in two parts. */
void probe_hash(uint64_t *out, const unsigned parts[2], int reveals, enum sensitivity sensitivity,
                uint64_t *in, const struct piece *pieces, unsigned piece_count) {
    struct masked_xof xof;
    masked_xof_init(&xof, sensitivity);
    for (unsigned index = 0; index < piece_count; index++, in += (size_t)SHARES * SHARE_WORDS) {
        if (pieces[index].is_shared) {
            masked_xof_absorb(&xof, shares_at(in), pieces[index].length);
        } else {
            masked_xof_absorb_plain(&xof, (const uint8_t *)in, pieces[index].length);
        }
    }
    masked_xof_finish(&xof);
    for (unsigned index = 0; index < 2; out += parts[index++]) {
        if (reveals) {
            masked_xof_reveal(&xof, out, parts[index]);
        } else {
            masked_xof_squeeze(&xof, shares_at(out), parts[index]);
        }
    }
}

void probe_plain_hash(uint8_t *out, unsigned out_length, const uint8_t *in, unsigned length) {
    struct xof xof;
    xof_init(&xof);
    xof_absorb(&xof, in, length);
    xof_finish(&xof);
    xof_squeeze(&xof, out, out_length);
}
