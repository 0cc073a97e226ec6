/* Which registers a Thumb instruction writes, for leakage traces. */
#ifndef WRITES_H
#define WRITES_H

#include <stdint.h>

/* Sets of registers have bit n for rn, and bit FIRST_FLOAT + n for sn. SP and PC are left out,
 * since they are the same in all traces that are aligned. */
enum { FIRST_FLOAT = 16, TRACED_REGISTERS = FIRST_FLOAT + 32 };

/* Reads four bytes, whether or not they all belong to the instruction. */
uint64_t registers_written(const uint8_t *code);

#endif
