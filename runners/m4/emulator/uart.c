/* The serial port to the host. Bytes take no time, and the host's wait in a queue. */
#include "board.h"

enum { RECEIVER_ENABLE = 1 << 2, TRANSMITTER_ENABLE = 1 << 3, F4_OVERSAMPLE_BY_8 = 1 << 15 };
enum { RECEIVED = 1 << 5, COMPLETE = 1 << 6, READY_TO_SEND = 1 << 7 };
enum { L4_TRANSMITTER_ACKNOWLEDGED = 1 << 21, L4_RECEIVER_ACKNOWLEDGED = 1 << 22 };
enum { PIN_MODES = 0x00, PIN_FUNCTIONS = 0x20, ALTERNATE_MODE = 2 };
enum { L4_PWR_CR2 = 0x04, L4_PORT_G_SUPPLIED = 1 << 9, L4_LEAST_DIVIDER = 0x300 };

/* Firmware is taken to be waiting after this many polls in a row that find nothing. */
enum { POLLS_TO_WAIT = 1000, CYCLES_BETWEEN_POLLS = 2000 };

static uint32_t control(struct board *board) {
    return *peripheral_register(board, UART, board->chip->uart.control);
}

static bool is_enabled(struct board *board, uint32_t direction) {
    return (control(board) & board->chip->uart.enable_bit) && (control(board) & direction);
}

uint32_t uart_baud(struct board *board) {
    const uint32_t divider = *peripheral_register(board, UART, board->chip->uart.divider);
    const uint64_t hertz = uart_hertz(board);
    if (board->chip->family == STM32L4) {
        return divider < L4_LEAST_DIVIDER ? 0 : (uint32_t)(256 * hertz / divider);
    }
    if (divider < 16) {
        return 0;
    }
    const bool by_8 = control(board) & F4_OVERSAMPLE_BY_8;
    return (uint32_t)(hertz / (by_8 ? divider / 16 * 8 + divider % 8 : divider));
}

/* Why no byte can pass the pin, or null if one can. */
static const char *obstacle(struct board *board, unsigned pin) {
    const uint32_t modes = *peripheral_register(board, SERIAL_PORT, PIN_MODES);
    const uint32_t functions = *peripheral_register(board, SERIAL_PORT, PIN_FUNCTIONS + pin / 2);
    if (((modes >> (2 * pin)) & 3) != ALTERNATE_MODE ||
        ((functions >> (4 * (pin % 8))) & 15) != board->chip->uart.alternate_function) {
        return pin == board->chip->uart.transmit_pin
                   ? "cannot send: its transmit pin is not set to its alternate function"
                   : "cannot receive: its receive pin is not set to its alternate function";
    }
    if (board->chip->family == STM32L4 &&
        !(*peripheral_register(board, PWR, L4_PWR_CR2) & L4_PORT_G_SUPPLIED)) {
        return "is cut off: port G has no supply until IOSV is set";
    }
    return uart_baud(board) ? NULL : "has no valid baud rate";
}

static bool can_pass(struct board *board, unsigned pin) {
    const char *problem = obstacle(board, pin);
    if (problem != NULL) {
        complain(board, board->chip->peripherals[UART].name, problem);
    }
    return problem == NULL;
}

static bool has_byte(struct board *board) {
    return board->serial.input_next < board->serial.input_end &&
           is_enabled(board, RECEIVER_ENABLE) && can_pass(board, board->chip->uart.receive_pin);
}

static void note_empty_poll(struct board *board) {
    struct registers *registers = &board->registers;
    const bool in_a_row = board->cycles - registers->polled_at <= CYCLES_BETWEEN_POLLS;
    registers->polled_at = board->cycles;
    registers->empty_polls = in_a_row ? registers->empty_polls + 1 : 1;
    if (registers->empty_polls % POLLS_TO_WAIT == 0) {
        report_soon(board, STOP_WAITING);
    }
}

static uint32_t read_status(struct board *board) {
    uint32_t status = COMPLETE | READY_TO_SEND;
    if (board->chip->family == STM32L4) {
        status |= (is_enabled(board, TRANSMITTER_ENABLE) ? L4_TRANSMITTER_ACKNOWLEDGED : 0) |
                  (is_enabled(board, RECEIVER_ENABLE) ? L4_RECEIVER_ACKNOWLEDGED : 0);
    }
    if (has_byte(board)) {
        return status | RECEIVED;
    }
    note_empty_poll(board);
    return status;
}

static uint32_t receive(struct board *board) {
    struct serial_line *serial = &board->serial;
    if (!has_byte(board)) {
        return 0;
    }
    board->registers.empty_polls = 0;
    if (serial->more_input && serial->input_end - serial->input_next <= PAGE_BYTES) {
        report_soon(board, STOP_NEEDS_SERVICE);
    }
    return serial->input[serial->input_next++];
}

static void transmit(struct board *board, uint8_t byte) {
    struct serial_line *serial = &board->serial;
    board->registers.empty_polls = 0;
    if (!is_enabled(board, TRANSMITTER_ENABLE)) {
        complain(board, board->chip->peripherals[UART].name, "cannot send: it is not enabled");
    } else if (can_pass(board, board->chip->uart.transmit_pin) &&
               serial->output_bytes < SERIAL_BUFFER_BYTES) {
        board->registers.silent_ticks = 0;
        serial->output[serial->output_bytes++] = byte;
    }
    /* Early enough for whatever the rest of the block sends. */
    if (serial->output_bytes >= SERIAL_BUFFER_BYTES / 2) {
        report_soon(board, STOP_NEEDS_SERVICE);
    }
}

uint32_t read_uart(struct board *board, uint32_t offset) {
    if (offset == board->chip->uart.status) {
        return read_status(board);
    }
    if (offset == board->chip->uart.receive) {
        return receive(board);
    }
    return *peripheral_register(board, UART, offset);
}

void write_uart(struct board *board, uint32_t offset, uint32_t value) {
    const struct uart_layout *uart = &board->chip->uart;
    if (offset == uart->transmit) {
        transmit(board, (uint8_t)value);
    } else if (offset == uart->divider && board->chip->family == STM32L4 &&
               (control(board) & uart->enable_bit)) {
        complain(board, board->chip->peripherals[UART].name,
                 "ignores a baud rate that is written while it is enabled");
    } else {
        *peripheral_register(board, UART, offset) = value;
    }
}
