/* Prints a key pair and a signed message made from the random bytes 0, 1, 2, ..., and what the
 * engine makes of awkward calls. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api.h"
#include "crypto_declassify.h"
#include "crypto_sign.h"
#include "randombytes.h"

static const unsigned char message[] = {'a', 'b', 'c'};
static unsigned char next_random;

void randombytes(unsigned char *out, unsigned long long length) {
    while (length-- > 0) {
        *out++ = next_random++;
    }
}

void crypto_declassify(void *data, unsigned long long length) {
    (void)data;
    (void)length;
}

static void print(const char *name, const unsigned char *bytes, size_t length) {
    printf("%s=", name);
    for (size_t i = 0; i < length; i++) {
        printf("%02x", bytes[i]);
    }
    printf("\n");
}

static unsigned char pk[CRYPTO_PUBLICKEYBYTES];
static unsigned char sk[CRYPTO_SECRETKEYBYTES];
static unsigned char sm[CRYPTO_BYTES + sizeof message];
static unsigned char shared[sizeof sm + sizeof sk];

int main(void) {
    unsigned long long length;
    if (crypto_sign_keypair(pk, sk) != 0) {
        return EXIT_FAILURE;
    }
    const unsigned char coins = next_random;
    if (crypto_sign(sm, &length, message, sizeof message, sk) != 0) {
        return EXIT_FAILURE;
    }
    print("pk", pk, sizeof pk);
    print("sk", sk, sizeof sk);
    print("sm", sm, length);

    next_random = coins;
    memcpy(shared, message, sizeof message);
    memcpy(shared + sizeof message, sk, sizeof sk);
    if (crypto_sign(shared, &length, shared, sizeof message, shared + sizeof message) != 0) {
        return EXIT_FAILURE;
    }
    print("signed_over_message_and_key", shared, length);
    if (crypto_sign_open(shared, &length, shared, length, pk) != 0) {
        return EXIT_FAILURE;
    }
    print("opened_in_place", shared, length);

    memset(sk, 0xFF, sizeof sk);
    printf("status_with_a_key_of_ones=%d\n", crypto_sign(sm, &length, message, sizeof message, sk));
    return EXIT_SUCCESS;
}
