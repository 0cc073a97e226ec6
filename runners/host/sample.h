/* One key pair and message, and the three operations on them, with every outcome checked. */
#ifndef MPCBENCH_SAMPLE_H
#define MPCBENCH_SAMPLE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum step { KEYGEN, PROVE, VERIFY, STEPS };
enum protocol { SIGNATURE, IDENTIFICATION };

/* The index of a key and message that are used only to bring an engine into use. */
#define UNTIMED_INDEX (UINT64_C(1) << 40)

/* It lies between canaries, with room beyond them so that an overrun is found and not fatal.
 * Child processes share it. */
struct buffer {
    const char *name;
    uint8_t *bytes;
    size_t capacity;
};

struct sample {
    enum protocol protocol;
    uint64_t seed, index;
    struct buffer public_key, secret_key, message;
    struct buffer proof; /* The signed message, or the response. */
    struct buffer opened, commit, challenge, state;
    unsigned long long proof_length, opened_length;
};

typedef int operation(struct sample *sample);

struct buffer new_buffer(const char *name, size_t capacity);

/* Identification where the engine offers it. */
enum protocol measured_protocol(void);

struct sample new_sample(enum protocol protocol, size_t message_bytes);

/* Gives it the message and the challenge that belong to this seed and index. */
void start_sample(struct sample *sample, uint64_t seed, uint64_t index);

/* In a new process, keeps page faults on its buffers out of the timed calls. */
void touch_sample(const struct sample *sample);

/* Brings the step's keys into the caches, where a loop over one pair of buffers would have them. */
void touch_keys(const struct sample *sample, enum step step);

/* Seeds the step's randomness, and returns the bare call for the caller to measure. */
operation *prepare_step(struct sample *sample, enum step step);

/* Ends the program unless the call did all that it should, and nothing else. */
void check_step(const struct sample *sample, enum step step, int status);

void run_step(struct sample *sample, enum step step);

/* The signed length less the message, or the bytes of all three moves. */
uint64_t proof_bytes(const struct sample *sample);

/* What a caller must hold for one key pair and one signature or identification. */
uint64_t buffer_bytes(const struct sample *sample);

#ifdef __cplusplus
}
#endif

#endif
