/* The challenge of Picnic1 and the layout of its response. With e the challenge of a repetition:
 *
 *     salt | each repetition
 *     a repetition: commitment of e + 2 | its Unruh value | transcript of e + 1 |
 *                   seed of e | seed of e + 1 | key share of party 2, if that party is shown */
#ifndef PICNIC_ZKBPP_FORMAT_H
#define PICNIC_ZKBPP_FORMAT_H

#include "common.h"
#include "params.h"

#define PARTY_COUNT 3
/* The party whose key share does not come from its tape. */
#define LAST_PARTY 2

/* Two bits for each repetition, the low one first, as a signature stores them. */
struct challenge {
    uint8_t stored[CHALLENGE_BYTES];
};

/* The first of the two parties that a repetition shows. */
static inline unsigned challenge_first_party(const struct challenge *challenge, size_t repetition) {
    const unsigned pair = challenge->stored[repetition / 4] >> (6 - 2 * (repetition % 4));
    return (pair >> 1 & 1) | (pair << 1 & 2);
}

static inline size_t unruh_bytes(unsigned party) {
    return PICNIC_UNRUH ? UNRUH_BYTES + (party == LAST_PARTY ? BLOCK_BYTES : 0) : 0;
}

/* One repetition. It starts with the commitment; offsets count from there. */
struct repetition_layout {
    size_t unruh;
    size_t transcript;
    size_t seeds;
    size_t key_share; /* empty when the last party is the hidden one */
    size_t end;
};

static inline struct repetition_layout repetition_layout_for(unsigned first_party) {
    const unsigned hidden = (first_party + 2) % PARTY_COUNT;
    struct repetition_layout layout = {.unruh = DIGEST_BYTES};
    layout.transcript = layout.unruh + unruh_bytes(hidden);
    layout.seeds = layout.transcript + TRANSCRIPT_BYTES;
    layout.key_share = layout.seeds + (size_t)2 * SEED_BYTES;
    layout.end = layout.key_share + (hidden == LAST_PARTY ? 0 : BLOCK_BYTES);
    return layout;
}

#endif
