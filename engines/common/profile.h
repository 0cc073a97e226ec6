/* The profiling hooks, which vanish from any build without MPCBENCH_PROFILE. */
#ifndef PROFILE_H
#define PROFILE_H

#include "common.h"

#ifdef MPCBENCH_PROFILE
#include "mpcbench_hooks.h"
#define PROFILE_PHASE(name) mpcbench_phase(name)
#define PROFILE_HASH_BEGIN() mpcbench_hash_begin()
#define PROFILE_HASH_END(permutations) mpcbench_hash_end(permutations)
#else
#define PROFILE_PHASE(name) ((void)0)
#define PROFILE_HASH_BEGIN() ((void)0)
#define PROFILE_HASH_END(permutations) ((void)0)
#endif

#endif
