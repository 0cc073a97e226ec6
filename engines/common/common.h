/* What every engine source starts from: the build's parameters, the namespace and error codes. */
#ifndef COMMON_H
#define COMMON_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "mpcbench_config.h"

/* Every global is declared as `#define name ENGINE_NAMESPACE(name)`. */
#define ENGINE_NAMESPACE(name) CRYPTO_NAMESPACE(name)

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define MUST_CHECK __attribute__((warn_unused_result))

/* Goes before a loop with a small constant trip count whose body should see a constant index. */
#ifdef __clang__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 64")
#endif

enum {
    ENGINE_OK = 0,
    ENGINE_REJECTED = -1, /* a signature or key that is malformed or does not verify */
    ENGINE_OUT_OF_MEMORY = -2,
};

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The engines read words as byte strings, which needs a little-endian target."
#endif

#endif
