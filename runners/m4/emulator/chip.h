/* What differs between the two boards. Addresses and bits are those of ST's device headers. */
#ifndef CHIP_H
#define CHIP_H

#include <stdbool.h>
#include <stdint.h>

#define BIT(n) (UINT32_C(1) << (n))

enum { FLASH_BASE = 0x08000000, SIDE_RAM_BASE = 0x10000000, RAM_BASE = 0x20000000 };
enum { SIDE_RAM_BYTES = 64 * 1024, UNIQUE_ID_BYTES = 12 };

enum family { STM32F4, STM32L4 };

enum peripheral { RCC, FLASH_CONTROL, PWR, SERIAL_PORT, UART, RNG, TIMER, PERIPHERAL_COUNT };

struct placement {
    const char *name;
    uint32_t base;
    uint32_t enable_offset; /* of the RCC register that holds its clock enable; 0 for none */
    uint32_t enable_bit;
};

struct uart_layout {
    uint32_t status, receive, transmit, divider, control; /* offsets */
    uint32_t enable_bit;
    unsigned transmit_pin, receive_pin, alternate_function;
};

struct chip {
    const char *board;
    enum family family;
    uint32_t flash_bytes;
    uint32_t ram_bytes;
    uint32_t slow_ram_start;  /* where the banks with slower loads begin; 0 if there are none */
    uint32_t side_ram_mirror; /* the address that side RAM repeats; 0 if it is its own memory */
    uint32_t unique_id_address;
    uint32_t flash_size_address;
    uint32_t hertz_per_wait_state;
    struct placement peripherals[PERIPHERAL_COUNT];
    struct uart_layout uart;
};

/* Null for an unknown board. */
const struct chip *find_chip(const char *board);

#endif
