/* Masks for an exported engine, from the operating system. They must not come from randombytes,
 * or the signatures would no longer be the known answers. On a microcontroller, replace this file
 * with one that reads the chip's generator. */
#include <stdlib.h>
#include <sys/random.h>

#include "mpcbench_hooks.h"

enum { MOST_WORDS_IN_A_CALL = 256 / sizeof(uint32_t) };

__attribute__((weak)) void mpcbench_masks(uint32_t *words, size_t count) {
    for (size_t done = 0; done < count; done += MOST_WORDS_IN_A_CALL) {
        const size_t left = count - done;
        const size_t batch = left < MOST_WORDS_IN_A_CALL ? left : MOST_WORDS_IN_A_CALL;
        if (getentropy(words + done, batch * sizeof *words) != 0) {
            abort();
        }
    }
}
