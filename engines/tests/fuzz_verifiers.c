/* A libFuzzer target for whichever verifier it is linked with. The file named by GENUINE is a valid
 * input; to accept any other is a forgery, and ends the run as a sanitizer's finding does.
 *
 *     a signature:      public key | signed message
 *     IDENTIFICATION:   public key | commit | context's length, one byte | context | response |
 *                       challenge */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "crypto_declassify.h"
#include "mpcbench_engine.h"
#include "randombytes.h"

enum { MOST_BYTES = 1 << 16 };

static const struct mpcbench_engine *const engine = &mpcbench_adapter;
static uint8_t genuine[MOST_BYTES];
static size_t genuine_length;
static int identification;

/* No verifier draws randomness. */
void randombytes(unsigned char *out, unsigned long long length) {
    (void)out;
    (void)length;
    abort();
}

void crypto_declassify(void *data, unsigned long long length) {
    (void)data;
    (void)length;
}

/* A block of its own, so that a step from one argument into the next is seen. */
static uint8_t *take(const uint8_t **next, size_t length) {
    uint8_t *copy = malloc(length);
    if (copy == NULL) {
        abort();
    }
    memcpy(copy, *next, length);
    *next += length;
    return copy;
}

static int accepts_signature(const uint8_t *input, size_t length) {
    if (length < engine->public_key_bytes) {
        return 0;
    }
    unsigned long long message_length;
    const size_t signed_length = length - engine->public_key_bytes;
    uint8_t *pk = take(&input, engine->public_key_bytes);
    uint8_t *sm = take(&input, signed_length);
    const int status = engine->open(sm, &message_length, sm, signed_length, pk);
    free(pk);
    free(sm);
    return status == 0;
}

static int accepts_exchange(const uint8_t *input, size_t length) {
    const size_t head = engine->public_key_bytes + engine->id_commit_bytes + 1;
    if (length < head || length - head < input[head - 1] + engine->id_challenge_bytes) {
        return 0;
    }
    const size_t context_length = input[head - 1];
    const size_t response_length = length - head - context_length - engine->id_challenge_bytes;
    uint8_t *pk = take(&input, engine->public_key_bytes);
    uint8_t *commit = take(&input, engine->id_commit_bytes);
    input++;
    uint8_t *context = take(&input, context_length);
    uint8_t *response = take(&input, response_length);
    uint8_t *challenge = take(&input, engine->id_challenge_bytes);
    const int status = engine->id_verify(commit, challenge, response, response_length, context,
                                         context_length, pk);
    free(pk);
    free(commit);
    free(context);
    free(response);
    free(challenge);
    return status == 0;
}

static int accepts(const uint8_t *input, size_t length) {
    return identification ? accepts_exchange(input, length) : accepts_signature(input, length);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    const char *path = getenv("GENUINE");
    FILE *file = path ? fopen(path, "rb") : NULL;
    if (file != NULL) {
        genuine_length = fread(genuine, 1, sizeof genuine, file);
        fclose(file);
    }
    identification = getenv("IDENTIFICATION") != NULL;
    if (!accepts(genuine, genuine_length)) {
        fputs("GENUINE does not name a valid input\n", stderr);
        exit(2);
    }
    return 0;
}

/* Anyone can make an exchange by choosing its commit last, and libFuzzer does, from the comparison
 * of the digests. So only the genuine commit binds; and many challenges expand alike. */
static int is_forgery(const uint8_t *accepted, size_t length) {
    const size_t commit = engine->public_key_bytes;
    if (identification &&
        memcmp(accepted + commit, genuine + commit, engine->id_commit_bytes) != 0) {
        return 0;
    }
    const size_t bound = genuine_length - (identification ? engine->id_challenge_bytes : 0);
    return length != genuine_length || memcmp(accepted, genuine, bound) != 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t length) {
    if (accepts(input, length) && is_forgery(input, length)) {
        fputs("a changed input was accepted\n", stderr);
        abort();
    }
    return 0;
}
