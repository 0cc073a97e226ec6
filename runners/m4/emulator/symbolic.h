/* Runs a basic block on expressions instead of numbers, to learn what its timing depends on.
 * Asking Unicorn at each instruction would make emulation several times slower. */
#ifndef SYMBOLIC_H
#define SYMBOLIC_H

#include "instruction.h"
#include "symbolic_core.h"

void start_symbolic_block(struct symbolic_core *core, unsigned if_then);

/* Whether the next instruction executes: zero if an IT block skips it. */
struct value next_executes(struct symbolic_core *core);

/* Follows what compilers compute addresses, conditions and quotients with. Any other result, such
 * as that of a DSP instruction, counts as zero until the block ends. */
struct operands run_symbolically(struct symbolic_core *core, const struct instruction *instruction,
                                 const uint8_t *code, uint32_t address);

#endif
