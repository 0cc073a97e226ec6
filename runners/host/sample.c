#include "sample.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "detached_adapter.h"
#include "mpcbench_engine.h"
#include "randomness.h"
#include "report.h"

enum { CANARY_BYTES = 256, SLACK_BYTES = 64 * 1024, CACHE_LINE = 64, PAGE_LINES = 64 };
enum { BUFFERS = 8 };

static uint8_t canary(size_t index) {
    return (uint8_t)(0xa7 + 29 * index);
}

struct buffer new_buffer(const char *name, size_t capacity) {
    /* Buffers that all began on a page boundary would compete for the same cache sets. */
    static size_t made;
    size_t offset = SLACK_BYTES + 11 * made++ % PAGE_LINES * CACHE_LINE;
    uint8_t *region = mmap(NULL, offset + capacity + SLACK_BYTES, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (region == MAP_FAILED) {
        fail("its %s of %zu bytes cannot be allocated", name, capacity);
    }
    memset(region + offset, 0, capacity);
    for (size_t i = 0; i < CANARY_BYTES; i++) {
        region[offset - 1 - i] = region[offset + capacity + i] = canary(i);
    }
    return (struct buffer){name, region + offset, capacity};
}

static void check_canaries(const struct buffer *buffer, const char *call) {
    for (size_t i = 0; i < CANARY_BYTES; i++) {
        if (*(buffer->bytes - 1 - i) != canary(i)) {
            fail("%s wrote before the start of the %s", call, buffer->name);
        }
        if (buffer->bytes[buffer->capacity + i] != canary(i)) {
            fail("%s wrote past the %zu bytes of the %s", call, buffer->capacity, buffer->name);
        }
    }
}

enum protocol measured_protocol(void) {
    return mpcbench_adapter.id_commit ? IDENTIFICATION : SIGNATURE;
}

struct sample new_sample(enum protocol protocol, size_t message_bytes) {
    const struct mpcbench_engine *engine = &mpcbench_adapter;
    size_t signed_bytes = message_bytes + engine->signature_bytes;
    return (struct sample){
        .protocol = protocol,
        .public_key = new_buffer("public key", engine->public_key_bytes),
        .secret_key = new_buffer("secret key", engine->secret_key_bytes),
        .message = new_buffer("message", message_bytes),
        .proof = protocol == SIGNATURE ? new_buffer("signed message", signed_bytes)
                                       : new_buffer("response", engine->id_response_bytes),
        .opened = new_buffer("opened message", protocol == SIGNATURE ? signed_bytes : 0),
        .commit = new_buffer("commitment", engine->id_commit_bytes),
        .challenge = new_buffer("challenge", engine->id_challenge_bytes),
        .state = new_buffer("prover's state", engine->id_state_bytes),
    };
}

static const struct buffer *buffer_of(const struct sample *s, size_t index) {
    const struct buffer *all[BUFFERS] = {&s->public_key, &s->secret_key, &s->message,   &s->proof,
                                         &s->opened,     &s->commit,     &s->challenge, &s->state};
    return all[index];
}

static void touch(const struct buffer *buffer) {
    volatile uint8_t *bytes = buffer->bytes;
    for (size_t place = 0; place < buffer->capacity; place += CACHE_LINE) {
        bytes[place] = bytes[place];
    }
    bytes[buffer->capacity] = bytes[buffer->capacity];
}

void touch_sample(const struct sample *sample) {
    for (size_t i = 0; i < BUFFERS; i++) {
        touch(buffer_of(sample, i));
    }
}

void touch_keys(const struct sample *sample, enum step step) {
    if (step != PROVE) {
        touch(&sample->public_key);
    }
    if (step != VERIFY) {
        touch(&sample->secret_key);
    }
}

static void seed_for(const struct sample *sample, unsigned purpose) {
    seed_randomness(sample->seed, sample->index * (STEPS + 1) + purpose);
}

void start_sample(struct sample *sample, uint64_t seed, uint64_t index) {
    sample->seed = seed;
    sample->index = index;
    seed_for(sample, STEPS);
    draw_seeded(sample->message.bytes, sample->message.capacity);
    draw_seeded(sample->challenge.bytes, sample->challenge.capacity);
}

static int generate_keys(struct sample *s) {
    return mpcbench_adapter.keypair(s->public_key.bytes, s->secret_key.bytes);
}

static int sign(struct sample *s) {
    return mpcbench_adapter.sign(s->proof.bytes, &s->proof_length, s->message.bytes,
                                 s->message.capacity, s->secret_key.bytes);
}

static int open_signed(struct sample *s) {
    return mpcbench_adapter.open(s->opened.bytes, &s->opened_length, s->proof.bytes,
                                 s->proof_length, s->public_key.bytes);
}

/* The challenge is drawn beforehand, which costs the prover the same as waiting for it. */
static int identify(struct sample *s) {
    int status = mpcbench_adapter.id_commit(s->commit.bytes, s->state.bytes, s->message.bytes,
                                            s->message.capacity, s->secret_key.bytes);
    return status ? status
                  : mpcbench_adapter.id_respond(s->proof.bytes, &s->proof_length, s->state.bytes,
                                                s->challenge.bytes);
}

static int check_identity(struct sample *s) {
    return mpcbench_adapter.id_verify(s->commit.bytes, s->challenge.bytes, s->proof.bytes,
                                      s->proof_length, s->message.bytes, s->message.capacity,
                                      s->public_key.bytes);
}

operation *prepare_step(struct sample *sample, enum step step) {
    static operation *const calls[][STEPS] = {{generate_keys, sign, open_signed},
                                              {generate_keys, identify, check_identity}};
    seed_for(sample, step);
    take_random_byte_count();
    errno = 0;
    return calls[sample->protocol][step];
}

void check_step(const struct sample *s, enum step step, int status) {
    static const char *const names[][STEPS] = {{"key generation", "signing", "verification"},
                                               {"key generation", "the prover", "the verifier"}};
    const char *call = names[s->protocol][step];
    size_t message_bytes = s->message.capacity;
    for (size_t i = 0; i < BUFFERS; i++) {
        check_canaries(buffer_of(s, i), call);
    }
    if (step == PROVE && status == MPCBENCH_UNFRAMED_LENGTH) {
        fail("a signature is shorter than signature_bytes, so the manifest needs enough "
             "framing_bytes to hold its length");
    }
    if (status != 0) {
        if (errno == ENOMEM) {
            report("exhausted memory");
        }
        fail(step == VERIFY ? "%s refused an honest proof with %d%s" : "%s returned %d%s", call,
             status, step != KEYGEN && message_bytes == 0 ? ", for the empty message" : "");
    }
    size_t least = s->protocol == SIGNATURE ? message_bytes : 0;
    if (step == PROVE && (s->proof_length < least || s->proof_length > s->proof.capacity)) {
        fail("%s gave a length of %llu, outside %zu to %zu", call, s->proof_length, least,
             s->proof.capacity);
    }
    if (step == VERIFY && s->protocol == SIGNATURE &&
        (s->opened_length != message_bytes ||
         memcmp(s->opened.bytes, s->message.bytes, message_bytes) != 0)) {
        fail("%s did not return the message that was signed", call);
    }
}

void run_step(struct sample *sample, enum step step) {
    check_step(sample, step, prepare_step(sample, step)(sample));
    report("alive");
}

uint64_t proof_bytes(const struct sample *s) {
    return s->protocol == SIGNATURE ? s->proof_length - s->message.capacity
                                    : s->commit.capacity + s->challenge.capacity + s->proof_length;
}

uint64_t buffer_bytes(const struct sample *s) {
    size_t moves = s->commit.capacity + s->challenge.capacity + s->state.capacity;
    return s->public_key.capacity + s->secret_key.capacity + s->proof.capacity +
           (s->protocol == SIGNATURE ? 0 : moves + s->message.capacity);
}
