/* The two calls that the emulator makes for each simulated trace. Only leakage images hold them.
 * Neither returns: the emulator stops at a mark, and puts RAM back as it was. */
#include "mpcbench_engine.h"
#include "mpcbench_hooks.h"
#include "randomness.h"

struct traced_buffers {
    uint64_t seed;
    uint8_t *public_key, *secret_key, *message, *signed_message;
    uint32_t message_bytes;
};

static void start_stream(uint64_t seed, uint32_t stream) {
    randomness_seed(&(struct seed){.generator = GENERATOR_SEEDED, .seeded = {seed, stream}});
}

static _Noreturn void finish(int returned) {
    MPCBENCH_MARK_WITH("return", returned);
    (void)returned;
    for (;;) {
    }
}

_Noreturn void firmware_trace_keypair(const struct traced_buffers *buffers, uint32_t stream) {
    start_stream(buffers->seed, stream);
    finish(mpcbench_adapter.keypair(buffers->public_key, buffers->secret_key));
}

/* The stream gives the message and then the signer's coins. */
_Noreturn void firmware_trace_sign(const struct traced_buffers *buffers, uint32_t stream) {
    unsigned long long length = 0;
    start_stream(buffers->seed, stream);
    randomness_draw(buffers->message, buffers->message_bytes);
    MPCBENCH_MARK("call");
    finish(mpcbench_adapter.sign(buffers->signed_message, &length, buffers->message,
                                 buffers->message_bytes, buffers->secret_key));
}
