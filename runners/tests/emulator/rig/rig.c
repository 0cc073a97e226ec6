#include "rig.h"

/* A test leaves out one step of the start-up by defining OMITTED as its name. */
enum step {
    NOTHING,
    FPU,
    PORT_CLOCK,
    UART_CLOCK,
    POWER_CLOCK,
    PORT_SUPPLY,
    PIN_MODE,
    PIN_FUNCTION,
    RECEIVE_PIN,
    BAUD_RATE,
    UART_ENABLE,
    RNG_BUS_CLOCK,
    RNG_SOURCE,
    RNG_ENABLE,
    TRACE_ENABLE,
};
#ifndef OMITTED
#define OMITTED NOTHING
#endif

static void set(enum step step, uint32_t address, uint32_t bits) {
    if (step != OMITTED) {
        WORD_AT(address) |= bits;
    }
}

#ifdef L4R5
enum { STATUS = 0x4000801C, RECEIVED = 0x40008024, TO_SEND = 0x40008028 };

static void start_board(void) {
    set(PORT_CLOCK, 0x4002104C, 1U << 6);
    set(UART_CLOCK, 0x4002105C, 1);
    set(POWER_CLOCK, 0x40021058, 1U << 28);
    set(PORT_SUPPLY, 0x40007004, 1U << 9);
    WORD_AT(0x48001800) = 0;
    set(PIN_MODE, 0x48001800, 2U << 14 | 2U << 16);
    set(PIN_FUNCTION, 0x48001820, 8U << 28);
    set(RECEIVE_PIN, 0x48001824, 8);
    set(BAUD_RATE, 0x4000800C, 256 * 4000000 / 38400);
    set(UART_ENABLE, 0x40008000, 0xD);
    set(RNG_BUS_CLOCK, 0x4002104C, 1U << 18);
    set(RNG_SOURCE, 0x40021098, 1);
}
#else
enum { STATUS = 0x40004400, RECEIVED = 0x40004404, TO_SEND = 0x40004404 };

static void start_board(void) {
    set(PORT_CLOCK, 0x40023830, 1);
    set(UART_CLOCK, 0x40023840, 1U << 17);
    set(PIN_MODE, 0x40020000, 2U << 4 | 2U << 6);
    set(PIN_FUNCTION, 0x40020020, 7U << 8);
    set(RECEIVE_PIN, 0x40020020, 7U << 12);
    set(BAUD_RATE, 0x40004408, 16000000 / 38400);
    set(UART_ENABLE, 0x4000440C, 0x200C);
    set(RNG_BUS_CLOCK, 0x40023834, 1U << 6);
    set(RNG_SOURCE, 0x40023800, 1U << 24);
}
#endif

void send_byte(uint8_t byte) {
    while (!(WORD_AT(STATUS) & 0x80)) {
    }
    WORD_AT(TO_SEND) = byte;
}

void send_word(uint32_t word) {
    for (int shift = 0; shift < 32; shift += 8) {
        send_byte((uint8_t)(word >> shift));
    }
}

uint8_t receive_byte(void) {
    while (!(WORD_AT(STATUS) & 0x20)) {
    }
    return (uint8_t)WORD_AT(RECEIVED);
}

uint32_t random_word(void) {
    while (!(WORD_AT(0x50060804) & 1)) {
    }
    return WORD_AT(0x50060808);
}

uint32_t cycles(void) {
    return WORD_AT(0xE0001004);
}

void start_systick(uint32_t period) {
    SYST_RVR = period - 1;
    SYST_CVR = 0;
    SYST_CSR = 7;
}

extern uint32_t bss_start[], bss_end[], stack_top[];

_Noreturn void on_reset(void) {
    set(FPU, 0xE000ED88, 15U << 20);
    __asm__ volatile("dsb; isb");
    for (volatile uint32_t *word = bss_start; word != bss_end; word++) {
        *word = 0;
    }
    start_board();
    set(RNG_ENABLE, 0x50060800, 4);
    set(TRACE_ENABLE, 0xE000EDFC, 1U << 24);
    WORD_AT(0xE0001000) |= 1;
    run();
    for (;;) {
    }
}

/* Sends the CFSR, the HFSR, the BFAR and, if there is a frame, its PC and r0. */
_Noreturn void report_fault(const uint32_t *frame) {
    const uint32_t status = WORD_AT(0xE000ED28);
    send_word(status);
    send_word(WORD_AT(0xE000ED2C));
    send_word(WORD_AT(0xE000ED38));
    if (!(status & 0x1000)) {
        send_word(frame[6]);
        send_word(frame[0]);
    }
    for (;;) {
    }
}

__attribute__((naked, weak)) void on_hard_fault(void) {
    __asm__("mov r0, sp; mov r1, #0x20000000; add r1, #0x8000; mov sp, r1; b report_fault");
}

__attribute__((weak)) void on_supervisor_call(void) {}
__attribute__((weak)) void on_pended_call(void) {}
__attribute__((weak)) void on_systick(void) {}

__attribute__((section(".vectors"), used)) static const void *const VECTORS[16] = {
    stack_top, on_reset, [3] = on_hard_fault, [11] = on_supervisor_call, [14] = on_pended_call,
    on_systick};
