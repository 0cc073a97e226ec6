#include "chip.h"

#include <string.h>

static const struct chip
    CHIPS[] =
        {
            {
                .board = "stm32f407",
                .family = STM32F4,
                .flash_bytes = 1024 * 1024,
                .ram_bytes = 128 * 1024,

                .unique_id_address = 0x1FFF7A10,
                .flash_size_address = 0x1FFF7A22,
                .hertz_per_wait_state = 30000000,
                .peripherals =
                    {
                        [RCC] = {"RCC", 0x40023800, 0, 0},
                        [FLASH_CONTROL] = {"FLASH", 0x40023C00, 0, 0},
                        [PWR] = {"PWR", 0x40007000, 0x40, BIT(28)},
                        [SERIAL_PORT] = {"GPIOA", 0x40020000, 0x30, BIT(0)},
                        [UART] = {"USART2", 0x40004400, 0x40, BIT(17)},
                        [RNG] = {"RNG", 0x50060800, 0x34, BIT(6)},
                        [TIMER] = {"TIM2", 0x40000000, 0x40, BIT(0)},
                    },
                .uart = {.status = 0x00,
                         .receive = 0x04,
                         .transmit = 0x04,
                         .divider = 0x08,
                         .control = 0x0C,
                         .enable_bit = BIT(13),
                         .transmit_pin = 2,
                         .receive_pin = 3,
                         .alternate_function = 7},
            },
            {
                .board = "nucleo-l4r5zi",
                .family = STM32L4,
                .flash_bytes = 2048 * 1024,
                .ram_bytes = 640 * 1024,
                .slow_ram_start = 0x20030000,
                .side_ram_mirror = 0x20030000,
                .unique_id_address = 0x1FFF7590,
                .flash_size_address = 0x1FFF75E0,
                .hertz_per_wait_state = 20000000,
                .peripherals =
                    {
                        [RCC] = {"RCC", 0x40021000, 0, 0},
                        [FLASH_CONTROL] = {"FLASH", 0x40022000, 0, 0},
                        [PWR] = {"PWR", 0x40007000, 0x58, BIT(28)},
                        [SERIAL_PORT] = {"GPIOG", 0x48001800, 0x4C, BIT(6)},
                        [UART] = {"LPUART1", 0x40008000, 0x5C, BIT(0)},
                        [RNG] = {"RNG", 0x50060800, 0x4C, BIT(18)},
                        [TIMER] = {"TIM2", 0x40000000, 0x58, BIT(0)},
                    },
                .uart = {.status = 0x1C,
                         .receive = 0x24,
                         .transmit = 0x28,
                         .divider = 0x0C,
                         .control = 0x00,
                         .enable_bit = BIT(0),
                         .transmit_pin = 7,
                         .receive_pin = 8,
                         .alternate_function = 8},
            },
};

const struct chip *find_chip(const char *board) {
    for (size_t i = 0; i < sizeof CHIPS / sizeof *CHIPS; i++) {
        if (strcmp(CHIPS[i].board, board) == 0) {
            return &CHIPS[i];
        }
    }
    return NULL;
}
