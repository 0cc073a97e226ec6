#ifndef TOY_MIX_H
#define TOY_MIX_H

#include <stddef.h>
#include <stdint.h>

#ifdef MPCBENCH_PROFILE
#include "mpcbench_hooks.h"
#else
#define mpcbench_phase(name)
#define mpcbench_hash_begin()
#define mpcbench_hash_end(permutations)
#endif

#define mix CRYPTO_NAMESPACE(mix)
#define never_called CRYPTO_NAMESPACE(never_called)

uint64_t mix(uint64_t state, const unsigned char *bytes, size_t length);

#endif
