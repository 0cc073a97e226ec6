#include "mix.h"

#include "mpcbench_config.h"

uint64_t mix(uint64_t state, const unsigned char *bytes, size_t length) {
    mpcbench_hash_begin();
    for (size_t i = 0; i < length + ROUNDS; i++) {
        state = (state ^ state >> 29 ^ (i < length ? bytes[i] : 0)) * 0x9e3779b97f4a7c15 + 1;
    }
    mpcbench_hash_end(1);
    return state;
}

/* Sizes must leave this out. */
const unsigned char never_called[100000] = {1};
