/* Runs the firmware's source of masks on the host, against a slow generator with seed errors, which
 * the emulated one never has. Arguments: the word at which it fails, and how many times. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MPCBENCH_REGISTERS_H
#define BIT(position) (UINT32_C(1) << (position))
#define RNG_CR control
#define RNG_SR (*status_register())
#define RNG_DR read_word()

enum { READY = 1, LATCHED_SEED_ERROR = 1 << 6, SPOILT_WORDS = 12, GOOD = 0x600D };

static uint32_t control, status, polls;
static bool is_first = true;
static long words_to_failure, failures, spoilt;

static uint32_t *status_register(void) {
    status |= control && ++polls % 3 == 0 ? READY : 0;
    return &status;
}

/* The error shows only after the first bad word has been read. */
static uint32_t read_word(void) {
    const bool was_ready = status & READY;
    status &= ~(uint32_t)READY;
    if (spoilt > 0) {
        spoilt--;
        return 0;
    }
    if (is_first) {
        is_first = false;
        return 0;
    }
    if (words_to_failure-- <= 0 && failures-- > 0) {
        status |= LATCHED_SEED_ERROR;
        spoilt = SPOILT_WORDS;
        return 0;
    }
    return was_ready ? GOOD : 0;
}

#include "../../m4/firmware/masks.c" // NOLINT(bugprone-suspicious-include)

void frame_send_last(enum frame_kind kind, const void *payload, size_t length) {
    (void)payload, (void)length;
    printf("reply %x", kind);
    exit(0);
}

int main(int count, char **arguments) {
    uint32_t words[7] = {0};
    int good = 0;
    if (count != 3) {
        return 1;
    }
    words_to_failure = strtol(arguments[1], NULL, 10);
    failures = strtol(arguments[2], NULL, 10);
    masks_start();
    mpcbench_masks(words, 7);
    for (int i = 0; i < 7; i++) {
        good += words[i] == GOOD;
    }
    printf("%d good of %u", good, masks_drawn());
}
