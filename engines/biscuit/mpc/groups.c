#include "groups.h"

#if BISCUIT_HYPERCUBE

/* Half j of the cube is made of runs of parties, and a run's sum is the difference of the running
 * totals at its ends. Going from party i to i + 1 sets one bit, which ends a run of that half, and
 * clears those below, which starts a run of each. So it is enough to add the running total to the
 * sum of that one bit, and to settle the lower halves at the end: two additions for a party. */
static void add_party(struct groups *groups, uint32_t party, const struct share *share) {
    if (party + 1 < PARTIES) {
        share_add_twice(&groups->sums[__builtin_ctz(party + 1)], &groups->total, share);
    } else {
        share_add(&groups->total, share);
    }
}

static void skip_party(struct groups *groups, uint32_t party) {
    if (party + 1 < PARTIES) {
        share_add(&groups->sums[__builtin_ctz(party + 1)], &groups->total);
    }
}

/* Takes from each sum all the sums above it, by way of suffix sums, and ends the open runs. */
static void settle(struct groups *groups) {
    struct share *sums = groups->sums;
    for (size_t j = DEPTH - 1; j > 0; j--) {
        share_add(&sums[j - 1], &sums[j]);
    }
    for (size_t j = 0; j < DEPTH; j++) {
        if (!FIELD_IS_BINARY && j + 1 < DEPTH) {
            share_subtract(&sums[j], &sums[j], &sums[j + 1]);
            share_subtract(&sums[j], &sums[j], &sums[j + 1]);
        }
        if (((PARTIES - 1) >> j & 1) == 0) {
            share_add(&sums[j], &groups->total);
        }
    }
}

#else

static void add_party(struct groups *groups, uint32_t party, const struct share *share) {
    share_add(&groups->total, share);
    share_copy(&groups->sums[party], share->drawn);
}

static void skip_party(struct groups *groups, uint32_t party) {
    memset(&groups->sums[party], 0, sizeof(struct share));
}

#endif

static void add_parties(struct groups *groups, struct party_stream *stream, uint32_t party,
                        uint32_t end, struct xof *h1) {
    while (party < end) {
        unsigned first;
        const unsigned count = stream_take(stream, end - party, &first);
        if (stream->commit) {
            PROFILE_PHASE("challenge");
            xof_absorb(h1, (const uint8_t *)stream->batch.commitments + first * DIGEST_BYTES,
                       count * DIGEST_BYTES);
        }
        PROFILE_PHASE("aggregation");
        for (unsigned i = 0; i < count; i++) {
            add_party(groups, party++, &stream->batch.shares[first + i]);
        }
    }
}

void groups_collect(struct groups *groups, struct party_stream *stream, size_t repetition,
                    struct xof *h1) {
    const struct tree_source *source = &stream->trees.source;
    const uint32_t hidden = hidden_party(source, repetition);
    PROFILE_PHASE("aggregation");
    memset(groups, 0, BISCUIT_HYPERCUBE ? sizeof *groups : sizeof groups->total);
    add_parties(groups, stream, 0, MIN_OF(hidden, PARTIES), h1);
    if (hidden != NOBODY) {
        PROFILE_PHASE("challenge");
        xof_absorb(h1, source->signature + COMMITMENT_AT(repetition), DIGEST_BYTES);
        PROFILE_PHASE("aggregation");
        skip_party(groups, hidden);
        add_parties(groups, stream, hidden + 1, PARTIES, h1);
    }
#if BISCUIT_HYPERCUBE
    settle(groups);
#endif
    share_decode(&groups->total);
    for (size_t group = 0; group < GROUPS; group++) {
        share_decode(&groups->sums[group]);
    }
}
