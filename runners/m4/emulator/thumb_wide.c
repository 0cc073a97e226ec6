/* The 32-bit encodings: ARMv7-M Architecture Reference Manual, A5.3 and A6. */
#include "effects.h"
#include "thumb.h"

/* The address of a transfer with an immediate offset, whose base may be written back. */
static struct value indexed(struct symbolic_core *core, unsigned base, uint32_t offset, bool before,
                            bool adds, bool writes_back) {
    const struct value start = base_in(core, base);
    const struct value moved = plus(start, adds ? offset : -offset);
    if (writes_back) {
        assign(core, base, moved);
    }
    return before ? moved : start;
}

static void wide_single(struct symbolic_core *core, unsigned first, unsigned second) {
    const unsigned base = field(first, 0, 4);
    struct value address;
    if (base == PC || (first & 0x80)) {
        address = indexed(core, base, field(second, 0, 12), true, first & 0x80, false);
    } else if (second & 0x800) {
        address = indexed(core, base, field(second, 0, 8), second & 0x400, second & 0x200,
                          second & 0x100);
    } else {
        const struct value index = core->registers[field(second, 0, 4)];
        address = apply(core, ADD, core->registers[base],
                        shifted(core, index, SHIFT_LEFT, field(second, 4, 2)));
    }
    const enum transfer loading = first & 0x100 ? LOADS_SIGNED : LOADS;
    transfer(core, first & 0x10 ? loading : STORES, second >> 12, address,
             first & 0x40 ? 4 : 1 + field(first, 5, 1));
}

static void dual_or_exclusive(struct symbolic_core *core, unsigned first, unsigned second) {
    const bool loads = first & 0x10;
    if (first & 0x120) {
        const struct value address = indexed(core, field(first, 0, 4), 4 * field(second, 0, 8),
                                             first & 0x100, first & 0x80, first & 0x20);
        transfer(core, loads, second >> 12, address, 4);
        transfer(core, loads, field(second, 8, 4), plus(address, 4), 4);
    } else { /* an exclusive access is always aligned, so only its bank matters */
        core->operands.address = base_in(core, field(first, 0, 4));
        core->operands.access_bytes = 1;
    }
}

static void move(struct symbolic_core *core, bool to_core, unsigned number, unsigned single) {
    if (single < FLAGS) {
        assign(core, to_core ? number : single, core->registers[to_core ? single : number]);
    }
}

/* Code that runs out of registers keeps its pointers in the FPU, so every move is followed. */
static void floating_point(struct symbolic_core *core, unsigned first, unsigned second) {
    const bool loads = first & 0x10;
    const bool is_double = second & 0x100;
    const unsigned base = field(first, 0, 4);
    const unsigned lowest = S0 + 2 * (second >> 12) + field(first, 6, 1);
    const unsigned source = S0 + 2 * field(second, 0, 4) + field(second, 5, 1);
    if ((first & 0xFFE0) == 0xEE00 && (second & 0x10)) { /* one register */
        move(core, loads, second >> 12, S0 + 2 * base + field(second, 7, 1));
    } else if ((first & 0xFFE0) == 0xEC40) { /* two */
        move(core, loads, second >> 12, source);
        move(core, loads, base, source + 1);
    } else if ((first & 0xFFBF) == 0xEEB0 && (second & 0xFD0) == 0xA40) { /* within the FPU */
        move(core, true, lowest, source);
    } else if (!(first & 0x200)) {
        const bool one_register = (first & 0x120) == 0x100;
        const unsigned words = one_register ? 1U + is_double : field(second, 0, 8);
        const struct value address =
            indexed(core, base, 4 * field(second, 0, 8), first & 0x100, first & 0x80, first & 0x20);
        for (unsigned i = 0; i < words && lowest + i < FLAGS; i++) {
            transfer(core, loads, lowest + i, plus(address, 4 * i), 4);
        }
    }
}

static uint32_t expanded_immediate(unsigned encoded) {
    static const uint32_t REPEATS[] = {1, 0x00010001, 0x01000100, 0x01010101};
    return encoded < 0x400 ? (encoded & 0xFF) * REPEATS[encoded >> 8]
                           : (0x80 | (encoded & 0x7F)) << (32 - (encoded >> 7));
}

static void wide_data(struct symbolic_core *core, unsigned first, unsigned second,
                      struct value right) {
    const unsigned source = field(first, 0, 4);
    const enum opcode opcode = field(first, 5, 4);
    const unsigned number = field(second, 8, 4);
    if (source == PC && opcode == OP_ORR) { /* MOV */
        assign_result(core, number, right, first & 0x10);
    } else {
        process_data(core, opcode, number, source == PC ? constant(0) : core->registers[source],
                     right, first & 0x10);
    }
}

static unsigned shift_amount(unsigned second) {
    return field(second, 12, 3) << 2 | field(second, 6, 2);
}

static void wide_immediate(struct symbolic_core *core, unsigned first, unsigned second) {
    const unsigned encoded =
        field(first, 10, 1) << 11 | field(second, 12, 3) << 8 | (second & 0xFF);
    const unsigned number = field(second, 8, 4);
    const unsigned source = field(first, 0, 4);
    const uint32_t halfword = source << 12 | encoded;
    if (!(first & 0x200)) {
        wide_data(core, first, second, constant(expanded_immediate(encoded)));
        return;
    }
    switch (field(first, 4, 5)) {
    case 0x00:
    case 0x0A: /* ADDW, SUBW */
        arithmetic(core, first & 0x80, number, base_in(core, source), constant(encoded), false);
        break;
    case 0x04: /* MOVW */
        assign(core, number, constant(halfword));
        break;
    case 0x0C: /* MOVT */
        assign(core, number,
               plus(apply_constant(core, AND, core->registers[number], 0xFFFF), halfword << 16));
        break;
    case 0x14:
    case 0x1C: /* SBFX, UBFX */
        assign(core, number,
               bit_field(core, core->registers[source], shift_amount(second),
                         field(second, 0, 5) + 1, !(first & 0x80)));
        break;
    default:
        break;
    }
}

static void shift_or_extend(struct symbolic_core *core, unsigned first, unsigned second) {
    const unsigned number = field(second, 8, 4);
    const unsigned source = field(first, 0, 4);
    const struct value right = core->registers[field(second, 0, 4)];
    if (!(second & 0x80)) {
        shift_by_register(core, field(first, 5, 2), number, core->registers[source], right,
                          first & 0x10);
    } else if (!(first & 0x20)) {
        const struct value rotated =
            apply_constant(core, ROTATE_RIGHT, right, 8 * field(second, 4, 2));
        assign(core, number,
               apply(core, ADD, source == PC ? constant(0) : core->registers[source],
                     bit_field(core, rotated, 0, first & 0x40 ? 8 : 16, !(first & 0x10))));
    }
}

static struct value magnitude(struct symbolic_core *core, struct value value) {
    const struct value sign = apply_constant(core, SHIFT_RIGHT_SIGNED, value, 31);
    return apply(core, SUBTRACT, apply(core, XOR, value, sign), sign);
}

static void multiply_or_divide(struct symbolic_core *core, unsigned first, unsigned second) {
    const unsigned number = field(second, 8, 4);
    const unsigned other = second >> 12;
    const bool is_signed = !(first & 0x20);
    const struct value left = core->registers[field(first, 0, 4)];
    const struct value right = core->registers[field(second, 0, 4)];
    switch (field(first, 4, 4)) {
    case 0x0: /* MUL, MLA, MLS */
        arithmetic(core, second & 0x10, number, other == PC ? constant(0) : core->registers[other],
                   apply(core, MULTIPLY, left, right), false);
        break;
    case 0x8:
    case 0xA: /* SMULL, UMULL */
        assign(core, other, apply(core, MULTIPLY, left, right));
        assign(core, number,
               apply(core, is_signed ? MULTIPLY_HIGH_SIGNED : MULTIPLY_HIGH, left, right));
        break;
    case 0x9:
    case 0xB:
        core->operands.dividend = is_signed ? magnitude(core, left) : left;
        core->operands.divisor = is_signed ? magnitude(core, right) : right;
        assign(core, number, apply(core, is_signed ? DIVIDE_SIGNED : DIVIDE, left, right));
        break;
    default:
        break;
    }
}

void run_wide(struct symbolic_core *core, unsigned first, unsigned second) {
    if ((first & 0xFE40) == 0xE800) {
        transfer_multiple(core, first & 0x10, second, field(first, 0, 4), first & 0x100,
                          first & 0x20);
    } else if ((first & 0xFE40) == 0xE840) {
        dual_or_exclusive(core, first, second);
    } else if ((first & 0xFE00) == 0xEA00) {
        wide_data(core, first, second,
                  shifted(core, core->registers[field(second, 0, 4)], field(second, 4, 2),
                          shift_amount(second)));
    } else if ((first & 0xEC00) == 0xEC00) {
        floating_point(core, first, second);
    } else if ((first & 0xF800) == 0xF000 && !(second & 0x8000)) {
        wide_immediate(core, first, second);
    } else if ((first & 0xFE00) == 0xF800) {
        wide_single(core, first, second);
    } else if ((first & 0xFF80) == 0xFA00) {
        shift_or_extend(core, first, second);
    } else if ((first & 0xFF00) == 0xFB00) {
        multiply_or_divide(core, first, second);
    }
}
