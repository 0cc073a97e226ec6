#include "effects.h"

static struct value if_executed(struct symbolic_core *core, struct value then,
                                struct value otherwise) {
    if (!is_conditional(core)) {
        return then;
    }
    const struct value change = apply(core, XOR, then, otherwise);
    return apply(core, XOR, otherwise, apply(core, AND, change, core->operands.executes));
}

void assign(struct symbolic_core *core, unsigned number, struct value value) {
    if (number != PC) {
        core->registers[number] = if_executed(core, value, core->registers[number]);
        core->assigned |= number < PC ? 1U << number : 0;
    }
}

/* Memory is read as the block finds it, so its own stores are looked up here. One that reaches the
 * same place through another pointer is missed. */
static struct value load(struct symbolic_core *core, struct value address, unsigned bytes) {
    for (unsigned i = core->store_count; i-- > 0;) {
        const struct store *store = &core->stores[i];
        if (store->address.node == address.node && store->address.offset == address.offset &&
            store->bytes >= bytes) {
            return bit_field(core, store->data, 0, 8 * bytes, false);
        }
    }
    return apply_constant(core, LOAD, address, bytes);
}

void transfer(struct symbolic_core *core, enum transfer kind, unsigned number, struct value address,
              unsigned bytes) {
    if (core->operands.access_bytes == 0) {
        core->operands.address = table_start(&core->expressions, address, bytes);
        core->operands.access_bytes = bytes;
    }
    if (kind != STORES) {
        const struct value data = load(core, address, bytes);
        assign(core, number, kind == LOADS ? data : bit_field(core, data, 0, 8 * bytes, true));
    } else if (core->store_count < REMEMBERED_STORES) {
        const struct value data =
            if_executed(core, core->registers[number], load(core, address, bytes));
        core->stores[core->store_count++] = (struct store){address, data, bytes};
    }
}

void transfer_multiple(struct symbolic_core *core, bool loads, uint64_t list, unsigned base,
                       bool descends, bool writes_back) {
    const struct value start = core->registers[base];
    const uint32_t bytes = 4 * (uint32_t)__builtin_popcountll(list);
    struct value address = descends ? plus(start, -bytes) : start;
    if (writes_back) {
        assign(core, base, plus(start, descends ? -bytes : bytes));
    }
    for (; list != 0; list &= list - 1) {
        transfer(core, loads, (unsigned)__builtin_ctzll(list), address, 4);
        address = plus(address, 4);
    }
}

void assign_result(struct symbolic_core *core, unsigned number, struct value result,
                   bool sets_flags) {
    assign(core, number, result);
    if (sets_flags) {
        assign(core, FLAGS, apply(core, FLAGS_OF_RESULT, result, core->registers[FLAGS]));
    }
}

void arithmetic(struct symbolic_core *core, bool subtracts, unsigned number, struct value left,
                struct value right, bool sets_flags) {
    assign(core, number, apply(core, subtracts ? SUBTRACT : ADD, left, right));
    if (sets_flags) {
        assign(core, FLAGS,
               apply(core, subtracts ? FLAGS_OF_DIFFERENCE : FLAGS_OF_SUM, left, right));
    }
}

static struct value carry(struct symbolic_core *core) {
    return bit_field(core, core->registers[FLAGS], CARRY_BIT, 1, false);
}

void process_data(struct symbolic_core *core, enum opcode opcode, unsigned number,
                  struct value left, struct value right, bool sets_flags) {
    if (opcode == OP_BIC || opcode == OP_ORN) {
        right = apply_constant(core, XOR, right, UINT32_MAX);
    } else if (opcode == OP_ADC) {
        right = apply(core, ADD, right, carry(core));
    } else if (opcode == OP_SBC) {
        right = apply(core, SUBTRACT, plus(right, 1), carry(core));
    }
    if (opcode <= OP_EOR) {
        static const enum operation LOGIC[] = {AND, AND, OR, OR, XOR};
        assign_result(core, number, apply(core, LOGIC[opcode], left, right), sets_flags);
    } else if (opcode == OP_RSB) {
        arithmetic(core, true, number, right, left, sets_flags);
    } else if (opcode >= OP_ADD) {
        arithmetic(core, opcode >= OP_SBC, number, left, right, sets_flags);
    }
}

void shift_by_register(struct symbolic_core *core, enum operation shift, unsigned number,
                       struct value value, struct value amount, bool sets_flags) {
    assign_result(core, number, apply(core, shift, value, apply_constant(core, AND, amount, 0xFF)),
                  sets_flags);
}
