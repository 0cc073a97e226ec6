/* The source behind mpcbench_masks: the chip's own generator, which is alike on both boards. */
#ifndef MPCBENCH_MASKS_H
#define MPCBENCH_MASKS_H

#include <stdint.h>

/* The words that the engine has taken since reset, modulo 2^32. */
uint32_t masks_drawn(void);

/* Runs the generator. Its clocks are the board's business. */
void masks_start(void);

#endif
