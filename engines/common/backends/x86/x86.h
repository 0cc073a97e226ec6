/* What the back ends for x86-64 share. */
#ifndef X86_H
#define X86_H

#define LANES_REGISTER "v"

#if defined(__x86_64__) && defined(__ELF__) && defined(__BMI__) && defined(__BMI2__)
#define BACKEND_KECCAK
#endif

#if defined(__AES__) && !defined(MPCBENCH_EMULATED_SIMD)
#define BACKEND_HARAKA
#endif

#endif
