/* One emulated board, in a process of its own. Usage: m4-emulator BOARD; link.c has the rest. */
#include "board.h"
#include "confine.h"

int main(int argument_count, char **arguments) {
    static struct board board;
    const struct chip *known = argument_count == 2 ? find_chip(arguments[1]) : NULL;
    if (known == NULL) {
        give_up("expected the name of a board");
    }
    static struct chip chip;
    chip = *known;
    board.chip = &chip;
    create_processor(&board);
    if (!confine_process()) {
        give_up("this system does not allow the seccomp filter that confines the emulator");
    }
    uint8_t unique_id[UNIQUE_ID_BYTES];
    receive_setup(&board, &chip, unique_id);
    map_memory(&board, unique_id);
    run_processor(&board);
}
