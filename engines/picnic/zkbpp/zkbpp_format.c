/* Specification, sections 6.4.5 and 6.5. */
#include "common.h"

#if PICNIC_SCHEME == 1

#include "challenge.h"

void challenge_expand(struct challenge *challenge, const uint8_t digest[DIGEST_BYTES]) {
    uint8_t current[DIGEST_BYTES];
    memcpy(current, digest, DIGEST_BYTES);
    memset(challenge->stored, 0, CHALLENGE_BYTES);
    for (size_t repetition = 0, used = 0; repetition < PICNIC_REPETITIONS; used++) {
        if (used == (size_t)4 * DIGEST_BYTES) {
            challenge_next_digest(current);
            used = 0;
        }
        /* A digest has the high bit of a pair first, unlike the stored challenge. */
        const unsigned value = current[used / 4] >> (6 - 2 * (used % 4)) & 3;
        const unsigned wanted = value < PARTY_COUNT;
        const unsigned pair = wanted * (value >> 1 | (value << 1 & 2));
        challenge->stored[repetition / 4] |= (uint8_t)(pair << (6 - 2 * (repetition % 4)));
        repetition += wanted;
    }
}

void challenge_store(uint8_t stored[CHALLENGE_BYTES], const struct challenge *challenge) {
    memcpy(stored, challenge->stored, CHALLENGE_BYTES);
}

bool challenge_load(struct challenge *challenge, const uint8_t stored[CHALLENGE_BYTES]) {
    memcpy(challenge->stored, stored, CHALLENGE_BYTES);
    for (size_t repetition = 0; repetition < PICNIC_REPETITIONS; repetition++) {
        if (challenge_first_party(challenge, repetition) >= PARTY_COUNT) {
            return false;
        }
    }
    return padding_of(stored, (size_t)2 * PICNIC_REPETITIONS) == 0;
}

bool challenge_matches(struct challenge *scratch, const uint8_t digest[DIGEST_BYTES],
                       const uint8_t stored[CHALLENGE_BYTES]) {
    challenge_expand(scratch, digest);
    return memcmp(scratch->stored, stored, CHALLENGE_BYTES) == 0;
}

size_t response_bytes(const struct challenge *challenge) {
    size_t length = SALT_BYTES;
    for (size_t repetition = 0; repetition < PICNIC_REPETITIONS; repetition++) {
        length += repetition_layout_for(challenge_first_party(challenge, repetition)).end;
    }
    return length;
}

bool response_padding_is_zero(const struct challenge *challenge, const uint8_t *response) {
    const uint8_t *start = response + SALT_BYTES;
    unsigned padding = 0;
    for (size_t repetition = 0; repetition < PICNIC_REPETITIONS; repetition++) {
        const struct repetition_layout layout =
            repetition_layout_for(challenge_first_party(challenge, repetition));
        padding |= padding_of(start + layout.transcript, GATE_COUNT);
        if (layout.key_share != layout.end) {
            padding |= padding_of(start + layout.key_share, LOWMC_BITS);
        }
        start += layout.end;
    }
    return padding == 0;
}

#endif
