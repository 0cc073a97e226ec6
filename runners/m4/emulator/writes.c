/* Adds what the timing model has no use for: links, status results and the FPU's registers.
 * Encodings are from the ARMv7-M Architecture Reference Manual, chapters A5 and A6. */
#include "writes.h"

#include "instruction.h"

enum { LINK_MASK = 1U << 14 };

static uint64_t floats(unsigned first, unsigned count) {
    const uint64_t run = count >= 32 ? UINT32_MAX : (UINT64_C(1) << count) - 1;
    return (run << first & UINT32_MAX) << FIRST_FLOAT;
}

/* A register's number is split into four bits and one, which a pair has the other way round. */
static unsigned float_number(unsigned four_bits, unsigned one_bit, bool is_pair) {
    return is_pair ? 2 * (four_bits & 15) : 2 * (four_bits & 15) + (one_bit & 1);
}

static uint64_t floats_written(unsigned first, unsigned second) {
    const bool is_pair = second & 0x0100;
    const bool loads_or_reads = first & 0x10;
    const unsigned destination = float_number(second >> 12, first >> 6, is_pair);
    if ((first & 0xFFE0) == 0xEC40) { /* VMOV of two words */
        return loads_or_reads ? 0 : floats(float_number(second, second >> 5, is_pair), 2);
    }
    if (!(first & 0x0200)) { /* loads and stores */
        const bool is_single_transfer = (first & 0x0120) == 0x0100;
        return loads_or_reads
                   ? floats(destination, is_single_transfer ? 1U + is_pair : second & 0xFF)
                   : 0;
    }
    if (!(second & 0x10)) { /* arithmetic */
        const bool compares = (first & 0xBE) == 0xB4 && (second & 0x40);
        return compares ? 0 : floats(destination, 1);
    }
    if (loads_or_reads || (first & 0xE0) == 0xE0) { /* to a core register, or VMSR */
        return 0;
    }
    return floats(float_number(first, is_pair ? first >> 5 : second >> 7, false), 1);
}

static unsigned other_results(unsigned first, unsigned second) {
    if ((first & 0xFF80) == 0x4780 || ((first & 0xF800) == 0xF000 && (second & 0xD000) == 0xD000)) {
        return LINK_MASK; /* BLX, BL */
    }
    if ((first == 0xF3EF && (second & 0xD000) == 0x8000) || (first & 0xFFF0) == 0xE840) {
        return 1U << (second >> 8 & 15); /* MRS, STREX */
    }
    return (first & 0xFFF0) == 0xE8C0 ? 1U << (second & 15) : 0; /* STREXB, STREXH */
}

uint64_t registers_written(const uint8_t *code) {
    const unsigned first = code[0] | (unsigned)code[1] << 8;
    const unsigned second = code[2] | (unsigned)code[3] << 8;
    const struct instruction instruction = decode_instruction(code);
    const unsigned core =
        instruction.results | instruction.written_back | other_results(first, second);
    return (core & ~(unsigned)(SP_MASK | PC_MASK)) |
           (instruction.uses_fpu ? floats_written(first, second) : 0);
}
