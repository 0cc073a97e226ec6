/* An engine's only source of randomness. The harness defines it. */
#ifndef MPCBENCH_RANDOMBYTES_H
#define MPCBENCH_RANDOMBYTES_H

#ifdef __cplusplus
extern "C" {
#endif

void randombytes(unsigned char *out, unsigned long long length);

#ifdef __cplusplus
}
#endif

#endif
