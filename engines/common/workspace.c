#include "workspace.h"
#include "lanes.h"

#ifdef MASKED_HASHING
#define MASK_BATCH_BYTES 512
#else
#define MASK_BATCH_BYTES 0
#endif

/* About as deep as the calls below an operation go: a few sponges, any masks, and 64-bit frames. */
#define DIRTY_STACK_BYTES(lanes) (768 * (lanes) + (UINTPTR_MAX > UINT32_MAX ? 1024 : 0))

NEVER_INLINE void wipe_stack(void) {
    uint8_t below[DIRTY_STACK_BYTES(XOF_LANES) + MASK_BATCH_BYTES];
    wipe(below, sizeof below);
}

NEVER_INLINE void wipe_shallow_stack(void) {
    uint8_t below[DIRTY_STACK_BYTES(1)];
    wipe(below, sizeof below);
}
