/* The memory strategy for speed: work on a whole batch at a time, and keep what the response needs
 * unless it is cheaper to compute again for the few parts that the challenge opens. */
#ifndef PICNIC_STORED_H
#define PICNIC_STORED_H

#include "params.h"

#if PICNIC_SCHEME == 1
#include "stored_zkbpp.h"
#else
#include "stored_kkw.h"
#endif

#endif
