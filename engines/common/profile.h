/* The profiling hooks and the marks for leakage traces, which vanish from any build without
 * MPCBENCH_PROFILE and MPCBENCH_LEAKAGE. */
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

#ifdef MPCBENCH_LEAKAGE
#include "mpcbench_hooks.h"
#define TRACE_REGION_BEGIN(name) MPCBENCH_REGION_BEGIN(name)
#define TRACE_REGION_END() MPCBENCH_REGION_END()
#define TRACE_ONLINE() MPCBENCH_TRACE_ONLINE()
#define TRACE_STOP_AND_SORT(value)                                                                 \
    do {                                                                                           \
        MPCBENCH_TRACE_STOP();                                                                     \
        MPCBENCH_TRACE_SORT(value);                                                                \
    } while (0)
#else
#define TRACE_REGION_BEGIN(name) ((void)0)
#define TRACE_REGION_END() ((void)0)
#define TRACE_ONLINE() ((void)0)
#define TRACE_STOP_AND_SORT(value) ((void)0)
#endif

#endif
