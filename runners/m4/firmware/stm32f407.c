/* STM32F407G-DISC1 at 24 MHz, with USART2 on PA2 and PA3 (ST's RM0090). */
#include "board.h"
#include "registers.h"

#define FLASH_ACR REGISTER(0x40023C00)
#define RCC_CR REGISTER(0x40023800)
#define RCC_PLLCFGR REGISTER(0x40023804)
#define RCC_CFGR REGISTER(0x40023808)
#define RCC_AHB1ENR REGISTER(0x40023830)
#define RCC_AHB2ENR REGISTER(0x40023834)
#define RCC_APB1ENR REGISTER(0x40023840)
#define USART2_SR REGISTER(0x40004400)
#define USART2_DR REGISTER(0x40004404)
#define USART2_BRR REGISTER(0x40004408)
#define USART2_CR1 REGISTER(0x4000440C)
#define GPIOA 0x40020000

#define HSE_ON BIT(16)
#define HSE_READY BIT(17)
#define PLL_RESERVED_BITS 0xF0BC8000U
/* 8 MHz / M 8 * N 192: over P 8 for the core, and over Q 4 for the random generator. */
#define PLL_FROM_HSE (8U | 192U << 6 | (8U / 2 - 1) << 16 | BIT(22) | 4U << 24)
#define SOURCE_PLL 2U
/* A divided bus gives its timers twice its rate, so TIM2 still counts core cycles. */
#define APB1_HALVED (4U << 10)
#define GPIOA_CLOCK BIT(0)
#define RNG_CLOCK BIT(6)
#define TIM2_CLOCK BIT(0)
#define USART2_CLOCK BIT(17)
#define USART_FUNCTION 7
#define USART_ENABLE BIT(13)

const uintptr_t board_unique_id_address = 0x1FFF7A10;

static bool start_clock(void) {
    FLASH_ACR = FLASH_PREFETCH_AND_CACHES;
    RCC_CFGR = APB1_HALVED;
    RCC_CR |= HSE_ON;
    if (!register_reaches(&RCC_CR, HSE_READY, HSE_READY)) {
        return false;
    }
    RCC_PLLCFGR = (RCC_PLLCFGR & PLL_RESERVED_BITS) | PLL_FROM_HSE;
    RCC_CR |= RCC_PLL_ON;
    if (!register_reaches(&RCC_CR, RCC_PLL_READY, RCC_PLL_READY)) {
        return false;
    }
    RCC_CFGR |= SOURCE_PLL;
    return register_reaches(&RCC_CFGR, RCC_SOURCE_IN_USE(3), RCC_SOURCE_IN_USE(SOURCE_PLL));
}

void board_start(void) {
    const uint32_t bus_hertz = (start_clock() ? 24000000U : 16000000U) / 2;
    enable_clocks(&RCC_AHB1ENR, GPIOA_CLOCK);
    enable_clocks(&RCC_AHB2ENR, RNG_CLOCK);
    enable_clocks(&RCC_APB1ENR, TIM2_CLOCK | USART2_CLOCK);
    select_pin_function(GPIOA, 2, USART_FUNCTION);
    select_pin_function(GPIOA, 3, USART_FUNCTION);
    USART2_BRR = (bus_hertz + BOARD_BAUD / 2) / BOARD_BAUD;
    USART2_CR1 = USART_ENABLE | UART_RECEIVER_AND_TRANSMITTER;
}

struct clock_registers board_clock(void) {
    return (struct clock_registers){FLASH_ACR, RCC_CFGR, RCC_PLLCFGR};
}

/* Reading the status and then the data also clears an overrun. */
uint8_t board_receive(void) {
    while (!(USART2_SR & (UART_RECEIVED | UART_OVERRUN))) {
    }
    return (uint8_t)USART2_DR;
}

void board_send(uint8_t byte) {
    while (!(USART2_SR & UART_READY_TO_SEND)) {
    }
    USART2_DR = byte;
}
