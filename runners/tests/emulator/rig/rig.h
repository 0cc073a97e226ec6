/* The least firmware that a test program needs. L4R5 is defined for that board. */
#ifndef RIG_H
#define RIG_H

#include <stdint.h>

// NOLINTNEXTLINE(performance-no-int-to-ptr)
#define WORD_AT(address) (*(volatile uint32_t *)(address))

#define SYST_CSR WORD_AT(0xE000E010)
#define SYST_RVR WORD_AT(0xE000E014)
#define SYST_CVR WORD_AT(0xE000E018)

/* The program: `run`, and any handlers that it needs. */
void run(void);
void on_supervisor_call(void);
void on_pended_call(void);
void on_systick(void);

void send_byte(uint8_t byte);
void send_word(uint32_t word);
uint8_t receive_byte(void);
uint32_t random_word(void);
uint32_t cycles(void);
void start_systick(uint32_t period);

#endif
