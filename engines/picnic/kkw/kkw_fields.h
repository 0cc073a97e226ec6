/* The fields of a group's opened instances, between the response and lane order. `starts` and
 * `layouts` have an entry for each lane.
 *
 * aux is left out where the last party is hidden. The fields after it are longer than it, so every
 * lane can write or read it all the same: it is then overwritten, or dropped. */
#ifndef PICNIC_KKW_FIELDS_H
#define PICNIC_KKW_FIELDS_H

#include "kkw_format.h"
#include "kkw_mpc.h"

/* Leaves `record` and `hidden` as bytes. */
static inline void kkw_write_fields(uint8_t *const *starts, const struct instance_layout *layouts,
                                    struct kkw_record *record, struct kkw_broadcast *hidden,
                                    const lane_word commitment[DIGEST_WORDS]) {
    uint8_t *aux[XOF_LANES];
    uint8_t *masked_keys[XOF_LANES];
    uint8_t *broadcasts[XOF_LANES];
    uint8_t *commitments[XOF_LANES];
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        aux[lane] = starts[lane] + layouts[lane].aux;
        masked_keys[lane] = starts[lane] + layouts[lane].masked_key;
        broadcasts[lane] = starts[lane] + layouts[lane].broadcast;
        commitments[lane] = starts[lane] + layouts[lane].commitment;
    }
    bits_store(aux, record->aux, AUX_BITS);
    bits_store(masked_keys, record->masked_key, LOWMC_BITS);
    bits_store(broadcasts, hidden->word, BROADCAST_BITS);
    lanes_to_bytes(commitments, commitment, DIGEST_BYTES);
}

static inline void kkw_read_fields(struct kkw_record *record, struct kkw_broadcast *hidden,
                                   lane_word commitment[DIGEST_WORDS], const uint8_t *const *starts,
                                   const struct instance_layout *layouts) {
    const uint8_t *aux[XOF_LANES];
    const uint8_t *masked_keys[XOF_LANES];
    const uint8_t *broadcasts[XOF_LANES];
    const uint8_t *commitments[XOF_LANES];
    lane_word has_aux = lanes_broadcast(0);
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        aux[lane] = starts[lane] + layouts[lane].aux;
        masked_keys[lane] = starts[lane] + layouts[lane].masked_key;
        broadcasts[lane] = starts[lane] + layouts[lane].broadcast;
        commitments[lane] = starts[lane] + layouts[lane].commitment;
        LANE(has_aux, lane) = aux[lane] == masked_keys[lane] ? 0 : UINT64_MAX;
    }
    bits_load(record->aux, aux, AUX_BITS);
    for (size_t word = 0; word < PICNIC_WORDS(AUX_BITS); word++) {
        record->aux[word] &= has_aux;
    }
    bits_load(record->masked_key, masked_keys, LOWMC_BITS);
    bits_load(hidden->word, broadcasts, BROADCAST_BITS);
    hidden->word[PICNIC_WORDS(BROADCAST_BITS)] = lanes_broadcast(0);
    lanes_from_bytes(commitment, commitments, DIGEST_BYTES);
}

#endif
