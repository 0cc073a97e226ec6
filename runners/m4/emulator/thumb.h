/* Decodes an instruction into its effects on a symbolic core. */
#ifndef THUMB_H
#define THUMB_H

#include "symbolic_core.h"

void run_narrow(struct symbolic_core *core, unsigned code);
void run_wide(struct symbolic_core *core, unsigned first, unsigned second);

#endif
