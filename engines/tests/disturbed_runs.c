/* Signs with Picnic1 again and again, each time with a bit flipped in the next call into LowMC,
 * and prints the statuses. The last signature is undisturbed. Linked with --wrap for each call. */
#include <stdio.h>

#include "api.h"
#include "crypto_declassify.h"
#include "crypto_sign.h"
#include "lowmc.h"
#include "randombytes.h"

#define JOINED(prefix, name) prefix##name
#define REAL(name) JOINED(__real_, name)
#define WRAPPER(name) JOINED(__wrap_, name)

#define FIRST_BIT ((uint64_t)1 << 63)

static long calls_to_fault;
static uint64_t (*cipher)[LAYER_WORDS];
static const struct lowmc_run *first_party;

void randombytes(unsigned char *out, unsigned long long length) {
    static uint8_t next;
    for (size_t k = 0; k < length; k++) {
        out[k] = next++;
    }
}

void crypto_declassify(void *data, unsigned long long length) {
    (void)data;
    (void)length;
}

static uint64_t fault(void) {
    return calls_to_fault-- == 0 ? FIRST_BIT : 0;
}

__typeof__(lowmc_trace) REAL(lowmc_trace), WRAPPER(lowmc_trace);
__typeof__(lowmc_read) REAL(lowmc_read), WRAPPER(lowmc_read);
__typeof__(lowmc_advance) REAL(lowmc_advance), WRAPPER(lowmc_advance);

/* This fault reaches every repetition alike. */
void WRAPPER(lowmc_trace)(uint64_t layers[LOWMC_ROUNDS][LAYER_WORDS],
                          const uint8_t key[BLOCK_BYTES], const uint8_t plaintext[BLOCK_BYTES]) {
    REAL(lowmc_trace)(layers, key, plaintext);
    layers[0][0] ^= fault();
    cipher = layers;
    first_party = NULL;
}

void WRAPPER(lowmc_read)(struct lowmc_run *run, size_t round) {
    REAL(lowmc_read)(run, round);
    LANE(run->layer[0][0], 0) ^= fault();
    if (first_party == NULL) {
        first_party = run;
    } else if (run != first_party) {
        cipher[round][0] ^= fault(); /* this one reaches every repetition from here on */
    }
}

void WRAPPER(lowmc_advance)(struct lowmc_run *run, size_t round) {
    LANE(run->layer[0][0], 0) ^= fault();
    REAL(lowmc_advance)(run, round);
}

int main(void) {
    static uint8_t pk[CRYPTO_PUBLICKEYBYTES];
    static uint8_t sk[CRYPTO_SECRETKEYBYTES];
    static uint8_t signed_message[CRYPTO_BYTES];
    unsigned long long length = 0;
    const int status = crypto_sign_keypair(pk, sk);
    long turn = 0;
    do {
        calls_to_fault = turn++;
        printf("%d\n", crypto_sign(signed_message, &length, pk, 0, sk));
    } while (calls_to_fault < 0);
    return status;
}
