/* Tells the constant-time check that bytes derived from a secret are public from here on. */
#ifndef MPCBENCH_CRYPTO_DECLASSIFY_H
#define MPCBENCH_CRYPTO_DECLASSIFY_H

#ifdef __cplusplus
extern "C" {
#endif

void crypto_declassify(void *data, unsigned long long length);

#ifdef __cplusplus
}
#endif

#endif
