/* What differs between the boards. Each has one source file that defines all of this. */
#ifndef MPCBENCH_BOARD_H
#define MPCBENCH_BOARD_H

#include <stdint.h>

#define BOARD_BAUD 115200U

struct clock_registers {
    uint32_t flash_access;
    uint32_t configuration;
    uint32_t pll;
};

extern const uintptr_t board_unique_id_address;

/* Starts the benchmark clock, the UART and the clocks of TIM2 and the random generator. If the
 * benchmark clock fails, the UART still runs at the right rate, so that the runner can be told. */
void board_start(void);

struct clock_registers board_clock(void);
uint8_t board_receive(void);
void board_send(uint8_t byte);

#endif
