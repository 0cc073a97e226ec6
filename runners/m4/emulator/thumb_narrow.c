/* The 16-bit encodings: ARMv7-M Architecture Reference Manual, A5.2. */
#include "effects.h"
#include "thumb.h"

static void narrow_register_operation(struct symbolic_core *core, unsigned code, bool sets_flags) {
    static const enum opcode OPCODES[] = {
        [0] = OP_AND,  [1] = OP_EOR,  [5] = OP_ADC,  [6] = OP_SBC,  [8] = OP_AND, [9] = OP_SUB,
        [10] = OP_SUB, [11] = OP_ADD, [12] = OP_ORR, [14] = OP_BIC, [15] = OP_ORN};
    const unsigned operation = field(code, 6, 4);
    const unsigned number = field(code, 0, 3);
    const struct value left = core->registers[number];
    const struct value right = core->registers[field(code, 3, 3)];
    switch (operation) {
    case 2:
    case 3:
    case 4:
    case 7:
        shift_by_register(core, operation == 7 ? ROTATE_RIGHT : operation - 2, number, left, right,
                          sets_flags);
        break;
    case 8:
    case 10:
    case 11: /* TST, CMP, CMN */
        process_data(core, OPCODES[operation], PC, left, right, true);
        break;
    case 9:
    case 15: /* NEG, MVN */
        process_data(core, OPCODES[operation], number, constant(0), right, sets_flags);
        break;
    case 13:
        assign_result(core, number, apply(core, MULTIPLY, left, right), sets_flags);
        break;
    default:
        process_data(core, OPCODES[operation], number, left, right, sets_flags);
    }
}

static void narrow_high_registers(struct symbolic_core *core, unsigned code) {
    const unsigned operation = field(code, 8, 2);
    const unsigned number = field(code, 0, 3) | field(code, 7, 1) << 3;
    const struct value right = core->registers[field(code, 3, 4)];
    if (operation < 2) { /* ADD, CMP */
        arithmetic(core, operation, operation ? PC : number, core->registers[number], right,
                   operation);
    } else if (operation == 2) {
        assign(core, number, right);
    }
}

static void narrow_miscellaneous(struct symbolic_core *core, unsigned code) {
    const unsigned group = field(code, 9, 3);
    const bool extra = code & 0x100;
    if (group == 0 && !extra) {
        arithmetic(core, code & 0x80, SP, core->registers[SP], constant(4 * field(code, 0, 7)),
                   false);
    } else if (group == 1 && !extra) {
        assign(core, field(code, 0, 3),
               bit_field(core, core->registers[field(code, 3, 3)], 0, code & 0x40 ? 8 : 16,
                         !(code & 0x80)));
    } else if (group == 2) {
        transfer_multiple(core, false, field(code, 0, 8) | (unsigned)extra << LR, SP, true, true);
    } else if (group == 6) {
        transfer_multiple(core, true, field(code, 0, 8) | (unsigned)extra << PC, SP, false, true);
    }
}

static void narrow_immediate_operation(struct symbolic_core *core, unsigned code, bool sets_flags) {
    const unsigned operation = field(code, 11, 2); /* MOV, CMP, ADD, SUB */
    const unsigned number = field(code, 8, 3);
    const struct value immediate = constant(field(code, 0, 8));
    if (operation == 0) {
        assign_result(core, number, immediate, sets_flags);
    } else {
        arithmetic(core, operation != 2, operation == 1 ? PC : number, core->registers[number],
                   immediate, sets_flags || operation == 1);
    }
}

void run_narrow(struct symbolic_core *core, unsigned code) {
    static const uint8_t INDEXED_BYTES[] = {4, 2, 1, 1, 4, 2, 1, 2};
    static const uint8_t INDEXED_KINDS[] = {STORES, STORES, STORES, LOADS_SIGNED,
                                            LOADS,  LOADS,  LOADS,  LOADS_SIGNED};
    const bool sets_flags = !is_conditional(core);
    const bool loads = code & 0x0800;
    const unsigned low = field(code, 0, 3);
    const unsigned high = field(code, 8, 3);
    const uint32_t word_offset = 4 * field(code, 0, 8);
    const struct value source = core->registers[field(code, 3, 3)];
    const struct value third = core->registers[field(code, 6, 3)];
    switch (code >> 12) {
    case 0x0:
    case 0x1:
        if (code >> 11 == 3) {
            arithmetic(core, code & 0x200, low, source,
                       code & 0x400 ? constant(field(code, 6, 3)) : third, sets_flags);
        } else {
            assign_result(core, low, shifted(core, source, code >> 11, field(code, 6, 5)),
                          sets_flags);
        }
        break;
    case 0x2:
    case 0x3:
        narrow_immediate_operation(core, code, sets_flags);
        break;
    case 0x4:
        if (loads) {
            transfer(core, LOADS, high, plus(base_in(core, PC), word_offset), 4);
        } else if (code & 0x400) {
            narrow_high_registers(core, code);
        } else {
            narrow_register_operation(core, code, sets_flags);
        }
        break;
    case 0x5:
        transfer(core, INDEXED_KINDS[field(code, 9, 3)], low, apply(core, ADD, source, third),
                 INDEXED_BYTES[field(code, 9, 3)]);
        break;
    case 0x6:
    case 0x7:
    case 0x8: {
        static const uint8_t BYTES[] = {4, 1, 2};
        const unsigned bytes = BYTES[(code >> 12) - 6];
        transfer(core, loads, low, plus(source, bytes * field(code, 6, 5)), bytes);
        break;
    }
    case 0x9:
        transfer(core, loads, high, plus(core->registers[SP], word_offset), 4);
        break;
    case 0xA:
        assign(core, high, plus(base_in(core, code & 0x800 ? SP : PC), word_offset));
        break;
    case 0xB:
        narrow_miscellaneous(core, code);
        break;
    case 0xC:
        transfer_multiple(core, loads, field(code, 0, 8), high, false, true);
        break;
    default:
        break;
    }
}
