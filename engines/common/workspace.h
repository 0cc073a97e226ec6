/* The one allocation of an operation.
 *
 *     WORKSPACE_ACQUIRE(struct signer, signer);
 *     if (signer == NULL) { return ENGINE_OUT_OF_MEMORY; }
 *     ...
 *     WORKSPACE_RELEASE(signer);
 *
 * The memory starts undefined and is wiped on release. It comes from the heap, unless the
 * implementation defines WORKSPACE_ON_STACK. */
#ifndef WORKSPACE_H
#define WORKSPACE_H

#include <stdlib.h>

#include "bits.h"
#include "constant_time.h"

#ifndef WORKSPACE_ON_STACK
#define WORKSPACE_STACK_LIMIT 0
#elif defined(__unix__) || defined(__APPLE__)
/* A board's implementation that runs on a host must not overflow its stack with a large set. */
#define WORKSPACE_STACK_LIMIT ((size_t)256 << 10)
#else
#define WORKSPACE_STACK_LIMIT SIZE_MAX
#endif

#define WORKSPACE_ALIGNMENT 64

ALWAYS_INLINE int workspace_fits_stack(size_t size) {
    return size <= WORKSPACE_STACK_LIMIT;
}

ALWAYS_INLINE void *workspace_acquire(void *stack, size_t size) {
    if (workspace_fits_stack(size)) {
        __asm__("" : "+r"(stack)); /* the bytes take whatever type the caller gives them */
        return stack;
    }
    return aligned_alloc(WORKSPACE_ALIGNMENT, ROUND_UP(size, WORKSPACE_ALIGNMENT));
}

ALWAYS_INLINE void workspace_release(void *workspace, size_t size) {
    wipe(workspace, size);
    if (!workspace_fits_stack(size)) {
        free(workspace);
    }
}

/* Wipes what the caller's callees left on the stack: sponges, and the permutation's spills. */
#define wipe_stack ENGINE_NAMESPACE(wipe_stack)
void wipe_stack(void);

/* The same after callees that used neither several lanes nor masks. */
#define wipe_shallow_stack ENGINE_NAMESPACE(wipe_shallow_stack)
void wipe_shallow_stack(void);

#define WORKSPACE_STACK_BYTES(size) ((size) <= WORKSPACE_STACK_LIMIT ? (size) : 1)

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): the arguments are a type
 * and a declarator, and a limit of 0 is meant. */
#define WORKSPACE_ACQUIRE(type, name)                                                              \
    _Alignas(type) uint8_t name##_stack[WORKSPACE_STACK_BYTES(sizeof(type))];                      \
    type *const name = workspace_acquire(name##_stack, sizeof(type))
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

#define WORKSPACE_RELEASE(name) workspace_release(name, sizeof *(name))

#endif
