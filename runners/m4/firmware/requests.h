/* Answers the runner, one request at a time. */
#ifndef MPCBENCH_REQUESTS_H
#define MPCBENCH_REQUESTS_H

#include <stdint.h>

#define UNIQUE_ID_WORDS 3

_Noreturn void requests_serve(const uint32_t unique_id[UNIQUE_ID_WORDS]);

#endif
