/* gate CHECK...: the named checks of correctness, on fixed seeds, each in a new process. */
#include <string.h>
#include <time.h>

#include "apart.h"
#include "mpcbench_engine.h"
#include "randomness.h"
#include "report.h"
#include "sample.h"

enum { SEED = 2020, MESSAGE_BYTES = 59, KEYS_TRIED = 8, MANY_CHANGES = 16, FEW_CHANGES = 3 };

/* Fewer changes are tried where one round takes longer than this many seconds. */
static const double SLOW_ROUND = 0.5;
static unsigned *changes;

static struct sample proved(enum protocol protocol, size_t message_bytes, uint64_t index) {
    struct sample sample = new_sample(protocol, message_bytes);
    start_sample(&sample, SEED, index);
    run_step(&sample, KEYGEN);
    run_step(&sample, PROVE);
    return sample;
}

static int same(const struct buffer *left, const struct buffer *right) {
    return memcmp(left->bytes, right->bytes, left->capacity) == 0;
}

/* An accepted signed message must still open to the message that was signed. */
static int refuses(struct sample *sample) {
    if (prepare_step(sample, VERIFY)(sample) != 0) {
        report("alive");
        return 1;
    }
    if (sample->protocol == SIGNATURE && (sample->opened_length != sample->message.capacity ||
                                          !same(&sample->message, &sample->opened))) {
        fail("verification accepted a message that was never signed");
    }
    check_step(sample, VERIFY, 0);
    return 0;
}

static int refuses_flipped(struct sample *sample, uint8_t *byte, unsigned bit) {
    *byte ^= 1u << bit % 8;
    int refused = refuses(sample);
    *byte ^= 1u << bit % 8;
    return refused;
}

static void round_trip(enum protocol protocol) {
    static const size_t lengths[] = {MESSAGE_BYTES, 0, 1000};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        clock_t start = clock();
        struct sample sample = proved(protocol, lengths[i], i);
        run_step(&sample, VERIFY);
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        *changes = seconds > SLOW_ROUND ? FEW_CHANGES : MANY_CHANGES;
        report("seconds %f", seconds);
        report_bytes("transcript", sample.public_key.bytes, sample.public_key.capacity);
        report_bytes("transcript", sample.secret_key.bytes, sample.secret_key.capacity);
        report_bytes("transcript", sample.commit.bytes, sample.commit.capacity);
        report_bytes("transcript", sample.proof.bytes, sample.proof_length);
    }
}

static void make_keys(void *sample) {
    take_random_byte_count();
    run_step(sample, KEYGEN);
}

static void make_proof(void *sample) {
    make_keys(sample);
    run_step(sample, PROVE);
}

/* Some code seeds a generator of its own from randombytes, once. Equal bytes then give equal
 * keys only in a new process. */
static void draw_only_once(void *sample) {
    make_keys(sample);
    if (take_random_byte_count().coins > 0) {
        make_keys(sample);
        if (take_random_byte_count().coins == 0) {
            return;
        }
    }
    fail("key generation keeps no generator");
}

static struct sample *shared_sample(enum protocol protocol) {
    struct sample *sample = new_shared(sizeof *sample);
    *sample = new_sample(protocol, MESSAGE_BYTES);
    start_sample(sample, SEED, 0);
    return sample;
}

static void run_here(task *run, void *argument) {
    run(argument);
}

static void randomness(enum protocol protocol) {
    struct sample *first = shared_sample(protocol), *again = shared_sample(protocol);
    const int keeps_generator = works_apart(draw_only_once, first);
    void (*run)(task *, void *) = keeps_generator ? run_apart : run_here;
    run(make_proof, first);
    run(make_proof, again);
    if (!same(&first->public_key, &again->public_key) ||
        !same(&first->secret_key, &again->secret_key)) {
        make_keys(again);
        fail(keeps_generator || take_random_byte_count().coins > 0
                 ? "the same random bytes gave different keys, so they do not all come from "
                   "randombytes"
                 : "key generation takes no bytes from randombytes, so no seed fixes its keys");
    }
    if (first->proof_length != again->proof_length || !same(&first->commit, &again->commit) ||
        memcmp(first->proof.bytes, again->proof.bytes, first->proof_length) != 0) {
        fail("the same random bytes gave different proofs, so they do not all come from "
             "randombytes");
    }
    if (keeps_generator) {
        report("detail it keeps a generator of its own, which it seeds from randombytes");
    }
    for (uint64_t index = 1; index <= KEYS_TRIED; index++) {
        start_sample(again, SEED, index);
        run(make_keys, again);
        const int drew = keeps_generator || take_random_byte_count().coins > 0;
        if (drew && !same(&first->secret_key, &again->secret_key)) {
            return;
        }
    }
    fail("key generation ignores randombytes");
}

static void changed_message(enum protocol protocol) {
    struct sample sample = proved(protocol, MESSAGE_BYTES, 0);
    uint8_t *message = sample.message.bytes;
    if (protocol == SIGNATURE) {
        /* Where the message lies within a signed message is the scheme's own business. */
        message = memmem(sample.proof.bytes, sample.proof_length, message, MESSAGE_BYTES);
    }
    if (message == NULL) {
        report("skipped the signed message does not hold the message as it is");
    } else if (!refuses_flipped(&sample, message, 0) ||
               !refuses_flipped(&sample, message + MESSAGE_BYTES - 1, 7)) {
        fail("verification accepted a changed message");
    }
}

static void changed_signature(enum protocol protocol) {
    struct sample sample = proved(protocol, protocol == SIGNATURE ? 0 : MESSAGE_BYTES, 1);
    unsigned refused = 0;
    for (unsigned i = 0; i < *changes && sample.proof_length > 0; i++) {
        size_t place = (sample.proof_length - 1) * i / (*changes - 1);
        refused += refuses_flipped(&sample, sample.proof.bytes + place, i);
    }
    if (refused == 0) {
        fail("verification accepted all of %u changed proofs", *changes);
    }
    report("detail %u of %u changes were refused, and no other changed what was proved", refused,
           *changes);
}

static void wrong_key(enum protocol protocol) {
    struct sample sample = proved(protocol, MESSAGE_BYTES, 0);
    struct sample other = new_sample(protocol, 0);
    for (uint64_t index = 1; index <= KEYS_TRIED; index++) {
        start_sample(&other, SEED, index);
        run_step(&other, KEYGEN);
        if (!same(&sample.public_key, &other.public_key)) {
            sample.public_key = other.public_key;
            if (!refuses(&sample)) {
                fail("verification accepted a proof under another public key");
            }
            return;
        }
    }
    fail("every key pair has the same public key");
}

static void verify_after_another_key(struct sample *sample, const char *forgetful) {
    if (refuses(sample)) {
        fail("an honest proof was refused once another key had been used: %s seems to go by a key "
             "that it has kept, not by the one that it is given",
             forgetful);
    }
    report("alive");
}

/* Each call follows calls under the other key. */
static void another_key(enum protocol protocol) {
    struct sample sample = proved(protocol, MESSAGE_BYTES, 0);
    struct sample other = proved(protocol, MESSAGE_BYTES, 1);
    verify_after_another_key(&sample, "verification");
    verify_after_another_key(&other, "verification");
    run_step(&sample, PROVE);
    verify_after_another_key(&sample, "signing");
}

static void changed_challenge(enum protocol protocol) {
    struct sample sample = proved(protocol, MESSAGE_BYTES, 0);
    if (!refuses_flipped(&sample, sample.challenge.bytes, 0) ||
        !refuses_flipped(&sample, sample.commit.bytes, 0)) {
        fail("the verifier accepted a response to another commitment or challenge");
    }
}

static void single_response(enum protocol protocol) {
    struct sample s = proved(protocol, MESSAGE_BYTES, 0);
    s.challenge.bytes[0] ^= 1;
    if (mpcbench_adapter.id_respond(s.proof.bytes, &s.proof_length, s.state.bytes,
                                    s.challenge.bytes) == 0) {
        fail("the prover answered two challenges to one commitment");
    }
}

static const struct {
    const char *name;
    void (*run)(enum protocol protocol);
    int for_identification_only;
} checks[] = {
    {"round-trip", round_trip, 0},
    {"randomness", randomness, 0},
    {"another-key", another_key, 0},
    {"changed-message", changed_message, 0},
    {"changed-signature", changed_signature, 0},
    {"wrong-key", wrong_key, 0},
    {"changed-challenge", changed_challenge, 1},
    {"single-response", single_response, 1},
};

static void run_check(void *index) {
    checks[*(size_t *)index].run(measured_protocol());
}

int main(int argc, char **argv) {
    enum protocol protocol = measured_protocol();
    changes = new_shared(sizeof *changes);
    *changes = MANY_CHANGES;
    for (int argument = 1; argument < argc; argument++) {
        for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
            if (strcmp(argv[argument], checks[i].name) == 0 &&
                (protocol == IDENTIFICATION || !checks[i].for_identification_only)) {
                report_check(checks[i].name);
                run_apart(run_check, &i);
            }
        }
    }
    return report_finished();
}
