/* The engine's heap. The C library's allocator takes memory by the page and keeps a kilobyte of
 * tables, so with it a set could fail to fit for memory that it never asked for. */
#ifndef MPCBENCH_HEAP_H
#define MPCBENCH_HEAP_H

#include <stddef.h>
#include <stdint.h>

void heap_place(uint8_t *start, size_t length);
void heap_restart_count(void);

/* The most bytes asked for and not yet freed, beyond those held when the count restarted. */
size_t heap_peak(void);

/* The most of its room that the heap has ever covered, headers and holes included. */
size_t heap_extent(void);

#endif
