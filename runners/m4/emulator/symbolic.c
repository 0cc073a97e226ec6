#include "symbolic.h"

#include "effects.h"
#include "thumb.h"

void start_symbolic_block(struct symbolic_core *core, unsigned if_then) {
    start_expressions(&core->expressions, core->registers);
    core->if_then = if_then;
    core->store_count = 0;
}

struct value next_executes(struct symbolic_core *core) {
    return is_conditional(core)
               ? apply_constant(core, CONDITION, core->registers[FLAGS], core->if_then >> 4)
               : constant(UINT32_MAX);
}

struct operands run_symbolically(struct symbolic_core *core, const struct instruction *instruction,
                                 const uint8_t *code, uint32_t address) {
    const unsigned first = code[0] | (unsigned)code[1] << 8;
    core->registers[PC] = constant(address + 4);
    core->assigned = 0;
    core->operands = (struct operands){.executes = next_executes(core)};
    if (instruction->bytes == 2) {
        run_narrow(core, first);
    } else {
        run_wide(core, first, code[2] | (unsigned)code[3] << 8);
    }
    for (unsigned rest = instruction->results & ~core->assigned; rest != 0; rest &= rest - 1) {
        assign(core, (unsigned)__builtin_ctz(rest), constant(0));
    }
    const unsigned advanced = (core->if_then & 0xE0) | (core->if_then << 1 & 0x1F);
    core->if_then = instruction->kind == KIND_IF_THEN ? first & 0xFF : advanced;
    return core->operands;
}
