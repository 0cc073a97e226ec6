/* What operations do to a symbolic core, however they are encoded. */
#ifndef EFFECTS_H
#define EFFECTS_H

#include "symbolic_core.h"

/* Data-processing operations, numbered as in the 32-bit encodings. */
enum opcode {
    OP_AND = 0,
    OP_BIC = 1,
    OP_ORR = 2,
    OP_ORN = 3,
    OP_EOR = 4,
    OP_ADD = 8,
    OP_ADC = 10,
    OP_SBC = 11,
    OP_SUB = 13,
    OP_RSB = 14,
};

enum transfer { STORES, LOADS, LOADS_SIGNED };

static inline unsigned field(unsigned code, unsigned shift, unsigned width) {
    return (code >> shift) & ((1U << width) - 1);
}

static inline struct value apply(struct symbolic_core *core, enum operation operation,
                                 struct value left, struct value right) {
    return combine(&core->expressions, operation, left, right);
}

static inline struct value apply_constant(struct symbolic_core *core, enum operation operation,
                                          struct value left, uint32_t right) {
    return apply(core, operation, left, constant(right));
}

static inline struct value plus(struct value value, uint32_t offset) {
    return (struct value){value.node, value.offset + offset};
}

/* As a base, PC is rounded down to a word. */
static inline struct value base_in(const struct symbolic_core *core, unsigned number) {
    return number == PC ? constant(core->registers[PC].offset & ~3U) : core->registers[number];
}

static inline struct value bit_field(struct symbolic_core *core, struct value value,
                                     unsigned lowest, unsigned width, bool is_signed) {
    return apply_constant(core, is_signed ? SHIFT_RIGHT_SIGNED : SHIFT_RIGHT,
                          apply_constant(core, SHIFT_LEFT, value, 32 - lowest - width), 32 - width);
}

static inline struct value shifted(struct symbolic_core *core, struct value value, unsigned type,
                                   unsigned amount) {
    return apply_constant(core, type, value, amount == 0 && type != SHIFT_LEFT ? 32 : amount);
}

static inline bool is_conditional(const struct symbolic_core *core) {
    return core->if_then % 16 != 0;
}

void assign(struct symbolic_core *core, unsigned number, struct value value);

void transfer(struct symbolic_core *core, enum transfer kind, unsigned number, struct value address,
              unsigned bytes);

/* `list` has a bit for each register, in our numbering. */
void transfer_multiple(struct symbolic_core *core, bool loads, uint64_t list, unsigned base,
                       bool descends, bool writes_back);

/* Logical operations leave the carry as it was, though the shifter may set it. */
void assign_result(struct symbolic_core *core, unsigned number, struct value result,
                   bool sets_flags);

void arithmetic(struct symbolic_core *core, bool subtracts, unsigned number, struct value left,
                struct value right, bool sets_flags);

/* A destination of PC means "flags only". */
void process_data(struct symbolic_core *core, enum opcode opcode, unsigned number,
                  struct value left, struct value right, bool sets_flags);

void shift_by_register(struct symbolic_core *core, enum operation shift, unsigned number,
                       struct value value, struct value amount, bool sets_flags);

#endif
