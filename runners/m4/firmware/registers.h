/* The registers that both chips have at the same address (ARMv7-M manual; ST's RM0090, RM0432). */
#ifndef MPCBENCH_REGISTERS_H
#define MPCBENCH_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

static inline volatile uint32_t *register_at(uintptr_t address) {
    return (volatile uint32_t *)address; // NOLINT(performance-no-int-to-ptr)
}

#define REGISTER(address) (*register_at(address))
#define BIT(position) (UINT32_C(1) << (position))

#define SCB_CFSR REGISTER(0xE000ED28)
#define SCB_MMFAR REGISTER(0xE000ED34)
#define SCB_BFAR REGISTER(0xE000ED38)
#define SCB_CPACR REGISTER(0xE000ED88)
#define MPU_CTRL REGISTER(0xE000ED94)
#define MPU_RNR REGISTER(0xE000ED98)
#define MPU_RBAR REGISTER(0xE000ED9C)
#define MPU_RASR REGISTER(0xE000EDA0)
#define DEMCR REGISTER(0xE000EDFC)
#define DWT_CTRL REGISTER(0xE0001000)
#define DWT_CYCCNT REGISTER(0xE0001004)

#define TIM2_CR1 REGISTER(0x40000000)
#define TIM2_EGR REGISTER(0x40000014)
#define TIM2_CNT REGISTER(0x40000024)
#define TIM2_PSC REGISTER(0x40000028)
#define TIM2_ARR REGISTER(0x4000002C)

#define RNG_CR REGISTER(0x50060800)
#define RNG_SR REGISTER(0x50060804)
#define RNG_DR REGISTER(0x50060808)

#define FLASH_PREFETCH_AND_CACHES (BIT(8) | BIT(9) | BIT(10))
#define RCC_PLL_ON BIT(24)
#define RCC_PLL_READY BIT(25)
#define RCC_SOURCE_IN_USE(source) ((uint32_t)(source) << 2)
#define UART_RECEIVER_AND_TRANSMITTER (BIT(2) | BIT(3))
#define UART_OVERRUN BIT(3)
#define UART_RECEIVED BIT(5)
#define UART_READY_TO_SEND BIT(7)

/* Gives up after far longer than a crystal takes to start. */
static inline bool register_reaches(const volatile uint32_t *watched, uint32_t mask,
                                    uint32_t value) {
    for (uint32_t tries = 0; tries < 500000; tries++) {
        if ((*watched & mask) == value) {
            return true;
        }
    }
    return false;
}

/* Reading back covers the cycles that a peripheral needs before its first access. */
static inline void enable_clocks(volatile uint32_t *enables, uint32_t bits) {
    *enables |= bits;
    (void)*enables;
}

/* With a pull-up, so that an unplugged receiver idles instead of reading noise. */
static inline void select_pin_function(uintptr_t port, unsigned pin, uint32_t function) {
    volatile uint32_t *mode = register_at(port);
    volatile uint32_t *pull = register_at(port + 0x0C);
    volatile uint32_t *functions = register_at(port + 0x20 + 4 * (pin / 8));
    *functions = (*functions & ~(15U << 4 * (pin % 8))) | function << 4 * (pin % 8);
    *pull = (*pull & ~(3U << 2 * pin)) | 1U << 2 * pin;
    *mode = (*mode & ~(3U << 2 * pin)) | 2U << 2 * pin;
}

static inline void settle_core_settings(void) {
    __asm__ volatile("dsb\n\tisb" ::: "memory");
}

#endif
