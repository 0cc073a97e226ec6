#include "lanes.h"

ALWAYS_INLINE void gather(lane_word *out, const uint8_t *const in[XOF_LANES], size_t length) {
    size_t done = 0;
#if XOF_LANES > 1
    for (; length - done >= sizeof(lane_word); done += sizeof(lane_word)) {
        lane_word square[XOF_LANES];
        UNROLLED
        for (unsigned lane = 0; lane < XOF_LANES; lane++) {
            memcpy(&square[lane], in[lane] + done, sizeof(lane_word));
        }
        lanes_transpose(square);
        UNROLLED
        for (unsigned k = 0; k < XOF_LANES; k++) {
            *out++ = square[k];
        }
    }
#endif
    lane_word word = {0};
    for (; length - done >= 8; done += 8) {
        UNROLLED
        for (unsigned lane = 0; lane < XOF_LANES; lane++) {
            LANE(word, lane) = load64(in[lane] + done);
        }
        *out++ = word;
    }
    if (done < length) {
        UNROLLED
        for (unsigned lane = 0; lane < XOF_LANES; lane++) {
            LANE(word, lane) = load_short(in[lane] + done, length - done);
        }
        *out = word;
    }
}

ALWAYS_INLINE void scatter(uint8_t *const out[XOF_LANES], const lane_word *in, size_t length,
                           unsigned count) {
    size_t done = 0;
#if XOF_LANES > 1
    for (; length - done >= sizeof(lane_word); done += sizeof(lane_word)) {
        lane_word square[XOF_LANES];
        UNROLLED
        for (unsigned k = 0; k < XOF_LANES; k++) {
            square[k] = *in++;
        }
        lanes_transpose(square);
        UNROLLED
        for (unsigned lane = 0; lane < XOF_LANES; lane++) {
            if (lane < count) {
                memcpy(out[lane] + done, &square[lane], sizeof(lane_word));
            }
        }
    }
#endif
    for (; length - done >= 8; done += 8, in++) {
        UNROLLED
        for (unsigned lane = 0; lane < XOF_LANES; lane++) {
            if (lane < count) {
                store64(out[lane] + done, LANE(*in, lane));
            }
        }
    }
    for (unsigned lane = 0; done < length && lane < MIN_OF(count, XOF_LANES); lane++) {
        store_short(out[lane] + done, LANE(*in, lane), length - done);
    }
}

void lanes_from_bytes(lane_word *out, const uint8_t *const in[XOF_LANES], size_t length) {
    gather(out, in, length);
}

void lanes_to_bytes(uint8_t *const out[XOF_LANES], const lane_word *in, size_t length) {
    scatter(out, in, length, XOF_LANES);
}

void lanes_from_strided(lane_word *out, const uint8_t *in, size_t stride, size_t length,
                        unsigned count) {
    const uint8_t *strings[XOF_LANES];
    UNROLLED
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        strings[lane] = in + (lane < count ? lane * stride : 0);
    }
    gather(out, strings, length);
}

void lanes_to_strided(uint8_t *out, size_t stride, const lane_word *in, size_t length,
                      unsigned count) {
    uint8_t *strings[XOF_LANES];
    UNROLLED
    for (unsigned lane = 0; lane < XOF_LANES; lane++) {
        strings[lane] = out + (lane < count ? lane * stride : 0);
    }
    scatter(strings, in, length, count);
}
