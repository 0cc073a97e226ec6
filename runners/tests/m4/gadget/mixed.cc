// Constructors, the standard library, the FPU and assembly, and the allocator under a random load.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

extern "C" std::uint32_t rotate_by_eight(std::uint32_t word);

namespace {

const std::vector<int> constructed(100, 7);
volatile float quarter = 0.25F;

struct Held {
    std::uint8_t *bytes = nullptr;
    std::size_t length = 0;
    std::uint8_t mark = 0;

    bool intact(std::size_t count) const {
        return std::all_of(bytes, bytes + count, [this](auto byte) { return byte == mark; });
    }
};

// Two megabytes pass through the heap, so holes that were not reused would exhaust it.
bool allocator_works() {
    std::array<Held, 24> slots;
    std::uint32_t random = 1;
    bool sound = true;
    for (int step = 0; step < 8000; step++) {
        random = random * 1664525 + 1013904223;
        Held &slot = slots[(random >> 8) % slots.size()];
        const std::size_t length = 1 + (random >> 14) % 500;
        const std::size_t alignment = std::size_t{8} << (random >> 24) % 6;
        sound = sound && slot.intact(slot.length);
        if (random >> 30 == 1) {
            slot.bytes = static_cast<std::uint8_t *>(std::realloc(slot.bytes, length));
            sound = sound && slot.intact(std::min(length, slot.length));
        } else {
            std::free(slot.bytes);
            slot.bytes = static_cast<std::uint8_t *>(aligned_alloc(alignment, length));
        }
        sound = sound && reinterpret_cast<std::uintptr_t>(slot.bytes) % alignment == 0;
        slot.length = length;
        slot.mark = static_cast<std::uint8_t>(step);
        std::memset(slot.bytes, slot.mark, length);
    }
    for (const Held &slot : slots) {
        std::free(slot.bytes);
    }
    return sound;
}

} // namespace

extern "C" int mixed_languages_work() {
    std::printf("nobody hears %d\n", constructed.at(0));
    return constructed.at(99) == 7 && quarter * 8 == 2 && rotate_by_eight(0x100) == 1 &&
           allocator_works();
}
