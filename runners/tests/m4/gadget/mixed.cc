// Constructors, `new`, printf, the FPU and assembly, and the allocator under a random load.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern "C" uint32_t rotate_by_eight(uint32_t word);

namespace {

const int *const constructed = new int[2]{7, 8};
volatile float quarter = 0.25F;

struct Held {
    uint8_t *bytes = nullptr;
    size_t length = 0;
    uint8_t mark = 0;

    bool intact(size_t most) const {
        for (size_t i = 0; i < length && i < most; i++) {
            if (bytes[i] != mark) {
                return false;
            }
        }
        return true;
    }
};

// Two megabytes pass through the heap, so holes that were not reused would exhaust it.
bool allocator_works() {
    Held slots[24];
    uint32_t random = 1;
    bool sound = true;
    for (int step = 0; step < 8000; step++) {
        random = random * 1664525 + 1013904223;
        Held &slot = slots[(random >> 8) % 24];
        const size_t length = 1 + (random >> 14) % 500;
        sound = sound && slot.intact(SIZE_MAX);
        if (random >> 31) {
            void *moved = realloc(slot.bytes, length);
            slot.bytes = static_cast<uint8_t *>(moved);
            sound = sound && slot.intact(length);
        } else {
            const size_t alignment = size_t{8} << (random >> 24) % 6;
            free(slot.bytes);
            slot.bytes = static_cast<uint8_t *>(aligned_alloc(alignment, length));
            sound = sound && reinterpret_cast<uintptr_t>(slot.bytes) % alignment == 0;
        }
        slot.length = length;
        slot.mark = static_cast<uint8_t>(step);
        memset(slot.bytes, slot.mark, length);
    }
    for (const Held &slot : slots) {
        free(slot.bytes);
    }
    return sound;
}

} // namespace

extern "C" int mixed_languages_work() {
    printf("nobody hears %d\n", constructed[0]);
    return constructed[1] == 8 && quarter * 8 == 2 && rotate_by_eight(0x100) == 1 &&
           allocator_works();
}
