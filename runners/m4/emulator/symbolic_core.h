/* A core whose registers hold expressions. */
#ifndef SYMBOLIC_CORE_H
#define SYMBOLIC_CORE_H

#include "expression.h"
#include "instruction.h"

enum { REMEMBERED_STORES = 256 };

struct operands {
    struct value executes;
    struct value address; /* of a load or store; the lowest of several */
    struct value dividend, divisor;
    unsigned access_bytes;
};

struct store {
    struct value address, data;
    unsigned bytes;
};

struct symbolic_core {
    struct expressions expressions;
    struct value registers[REGISTER_COUNT];
    unsigned if_then; /* ITSTATE */
    struct store stores[REMEMBERED_STORES];
    unsigned store_count;
    struct operands operands; /* of the current instruction */
    unsigned assigned;        /* the core registers that it has written */
};

#endif
