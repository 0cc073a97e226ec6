/* NUCLEO-L4R5ZI at 20 MHz, with LPUART1 on PG7 and PG8 (ST's RM0432). */
#include "board.h"
#include "registers.h"

#define FLASH_ACR REGISTER(0x40022000)
#define PWR_CR2 REGISTER(0x40007004)
#define RCC_CR REGISTER(0x40021000)
#define RCC_CFGR REGISTER(0x40021008)
#define RCC_PLLCFGR REGISTER(0x4002100C)
#define RCC_AHB2ENR REGISTER(0x4002104C)
#define RCC_APB1ENR1 REGISTER(0x40021058)
#define RCC_APB1ENR2 REGISTER(0x4002105C)
#define RCC_CRRCR REGISTER(0x40021098)
#define LPUART1_CR1 REGISTER(0x40008000)
#define LPUART1_BRR REGISTER(0x4000800C)
#define LPUART1_ISR REGISTER(0x4000801C)
#define LPUART1_ICR REGISTER(0x40008020)
#define LPUART1_RDR REGISTER(0x40008024)
#define LPUART1_TDR REGISTER(0x40008028)
#define GPIOG 0x48001800

#define HSI16_ON BIT(8)
#define HSI16_READY BIT(10)
#define HSI48_ON BIT(0)
#define HSI48_READY BIT(1)
/* 16 MHz / M 1 * N 10 / R 8. */
#define PLL_FROM_HSI16 (2U | 10U << 8 | BIT(24) | (8U / 2 - 1) << 25)
#define SOURCE_PLL 3U
#define GPIOG_CLOCK BIT(6)
#define RNG_CLOCK BIT(18)
#define TIM2_CLOCK BIT(0)
#define PWR_CLOCK BIT(28)
#define LPUART1_CLOCK BIT(0)
#define PORT_G_SUPPLY BIT(9)
#define LPUART_FUNCTION 8
#define LPUART_ENABLE BIT(0)
#define LPUART_DIVISOR(hertz) ((uint32_t)((256ULL * (hertz) + BOARD_BAUD / 2) / BOARD_BAUD))

const uintptr_t board_unique_id_address = 0x1FFF7590;

static bool start_clock(void) {
    FLASH_ACR = FLASH_PREFETCH_AND_CACHES;
    RCC_CR |= HSI16_ON;
    if (!register_reaches(&RCC_CR, HSI16_READY, HSI16_READY)) {
        return false;
    }
    RCC_PLLCFGR = PLL_FROM_HSI16;
    RCC_CR |= RCC_PLL_ON;
    if (!register_reaches(&RCC_CR, RCC_PLL_READY, RCC_PLL_READY)) {
        return false;
    }
    RCC_CFGR = SOURCE_PLL;
    return register_reaches(&RCC_CFGR, RCC_SOURCE_IN_USE(3), RCC_SOURCE_IN_USE(SOURCE_PLL));
}

void board_start(void) {
    const uint32_t divisor = start_clock() ? LPUART_DIVISOR(20000000) : LPUART_DIVISOR(4000000);
    enable_clocks(&RCC_APB1ENR1, TIM2_CLOCK | PWR_CLOCK);
    PWR_CR2 |= PORT_G_SUPPLY;
    /* It feeds the random generator, which reports its absence to whoever needs masks. */
    RCC_CRRCR |= HSI48_ON;
    (void)register_reaches(&RCC_CRRCR, HSI48_READY, HSI48_READY);
    enable_clocks(&RCC_AHB2ENR, GPIOG_CLOCK | RNG_CLOCK);
    enable_clocks(&RCC_APB1ENR2, LPUART1_CLOCK);
    select_pin_function(GPIOG, 7, LPUART_FUNCTION);
    select_pin_function(GPIOG, 8, LPUART_FUNCTION);
    LPUART1_BRR = divisor;
    LPUART1_CR1 = LPUART_ENABLE | UART_RECEIVER_AND_TRANSMITTER;
}

struct clock_registers board_clock(void) {
    return (struct clock_registers){FLASH_ACR, RCC_CFGR, RCC_PLLCFGR};
}

uint8_t board_receive(void) {
    for (;;) {
        const uint32_t status = LPUART1_ISR;
        if (status & UART_OVERRUN) {
            LPUART1_ICR = UART_OVERRUN;
        }
        if (status & UART_RECEIVED) {
            return (uint8_t)LPUART1_RDR;
        }
    }
}

void board_send(uint8_t byte) {
    while (!(LPUART1_ISR & UART_READY_TO_SEND)) {
    }
    LPUART1_TDR = byte;
}
