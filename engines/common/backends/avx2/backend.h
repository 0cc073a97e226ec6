/* AVX2: four lanes. */
#ifndef BACKEND_H
#define BACKEND_H

#include "../x86/x86.h"

#define BACKEND_SLICED

#define XOF_LANES 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
/* clang-format off */
#define LANES_EXCHANGES(exchange) \
    exchange(1, (0, 4, 2, 6), (1, 5, 3, 7)) \
    exchange(2, (0, 1, 4, 5), (2, 3, 6, 7))
/* clang-format on */

#include "../../lanes_vector.h"

#endif
