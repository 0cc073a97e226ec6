/* The harness's side of the profiling hooks. Outside the profiling build it does nothing. */
#ifndef MPCBENCH_PROFILE_H
#define MPCBENCH_PROFILE_H

void profile_prepare(void);
void profile_begin(void);
void profile_end(void);

/* Replies with the last call's hashing cycles and permutations, then each phase's cycles and
 * NUL-ended name. */
void profile_reply(void);

#endif
