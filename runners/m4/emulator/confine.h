/* Keeps a flaw in Unicorn, or in our own code, from giving an image any hold on the host. */
#ifndef CONFINE_H
#define CONFINE_H

#include <stdbool.h>

/* From here on the process can only compute, within a memory limit, and use the descriptors
 * that it already has. Every other system call fails with EPERM. */
bool confine_process(void);

#endif
