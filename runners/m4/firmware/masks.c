#include "masks.h"

#include "frames.h"
#include "mpcbench_hooks.h"
#include "registers.h"

#define RNG_ENABLE BIT(2)
/* The status when a word is there, and no clock or seed error is present or latched. */
#define RNG_SOUND_AND_READY 1U
#define RNG_ERRORS (BIT(1) | BIT(2) | BIT(5) | BIT(6))
#define WORDS_IN_THE_PIPELINE 12
/* A word takes some tens of the generator's cycles, and a restart some hundreds. */
#define MOST_POLLS 100000

static uint32_t drawn;

uint32_t masks_drawn(void) {
    return drawn;
}

void masks_start(void) {
    RNG_CR = RNG_ENABLE;
}

/* A word that was made during an error must not be used (RM0090 and RM0432, "error management"). */
static void restart(void) {
    RNG_SR = 0;
    for (int i = 0; i < WORDS_IN_THE_PIPELINE; i++) {
        (void)RNG_DR;
    }
    RNG_CR = 0;
    masks_start();
}

static __attribute__((noinline, cold)) void await_word(void) {
    for (uint32_t polls = 0; polls < MOST_POLLS; polls++) {
        const uint32_t status = RNG_SR;
        if (status == RNG_SOUND_AND_READY) {
            return;
        }
        if (status & RNG_ERRORS) {
            restart();
        }
    }
    frame_send_last(REPLY_NO_MASKS, NULL, 0);
}

static inline uint32_t next_word(void) {
    if (__builtin_expect(RNG_SR != RNG_SOUND_AND_READY, 0)) {
        await_word();
    }
    return RNG_DR;
}

void mpcbench_masks(uint32_t *words, size_t count) {
    drawn += count;
    for (; count >= 4; count -= 4, words += 4) {
        words[0] = next_word();
        words[1] = next_word();
        words[2] = next_word();
        words[3] = next_word();
    }
    for (; count > 0; count--) {
        *words++ = next_word();
    }
}
