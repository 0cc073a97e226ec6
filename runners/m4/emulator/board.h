/* The whole state of an emulated board, and the parts that act on it. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <unicorn/unicorn.h>

#include "chip.h"
#include "timing.h"

#define NEVER UINT64_MAX

enum { PAGE_BYTES = 1024, SERIAL_BUFFER_BYTES = 65536, MAX_COMPLAINTS = 16, MPU_REGIONS = 8 };

/* Why control goes back to the host. The numbers are part of the link's protocol. */
enum stop { STOP_NONE, STOP_BUDGET, STOP_WAITING, STOP_HALTED, STOP_LOCKED_UP, STOP_NEEDS_SERVICE };

enum exception {
    NMI = 2,
    HARD_FAULT = 3,
    MEMORY_FAULT = 4,
    BUS_FAULT = 5,
    USAGE_FAULT = 6,
    SUPERVISOR_CALL = 11,
    PENDED_CALL = 14,
    SYSTICK = 15,
};

/* Bits of the CFSR. A breakpoint has none. */
enum fault_cause {
    FAULT_BREAKPOINT = 0,
    FAULT_NEVER_EXECUTE = 1 << 0,
    FAULT_PROTECTED = 1 << 1,
    FAULT_PROTECTED_ADDRESS_VALID = 1 << 7,
    FAULT_FETCH = 1 << 8,
    FAULT_DATA = 1 << 9,
    FAULT_UNSTACKING = 1 << 11,
    FAULT_STACKING = 1 << 12,
    FAULT_ADDRESS_VALID = 1 << 15,
    FAULT_UNDEFINED = 1 << 16,
    FAULT_NOT_THUMB = 1 << 17,
    FAULT_BAD_RETURN = 1 << 18,
    FAULT_NO_FPU = 1 << 19,
    FAULT_UNALIGNED = 1 << 24,
};

struct fault_record {
    uint32_t happened, cause, address, xpsr, registers[16];
};

struct complaint {
    const char *subject, *problem;
};

struct serial_line {
    uint8_t input[SERIAL_BUFFER_BYTES], output[SERIAL_BUFFER_BYTES];
    uint32_t input_next, input_end, output_bytes;
    bool more_input; /* the host holds bytes that did not fit */
};

struct mpu {
    uint32_t control, selected, bases[MPU_REGIONS], attributes[MPU_REGIONS];
};

/* Everything that a reset clears. */
struct registers {
    uint32_t peripherals[PERIPHERAL_COUNT][PAGE_BYTES / 4];
    uint32_t system[4096 / 4]; /* the system control space, from 0xE000E000 */
    uint32_t pending, active;  /* sets of exceptions */
    uint32_t systick_value;    /* while stopped */
    uint64_t systick_zero_at;  /* while running */
    uint32_t dwt_control, dwt_count;
    uint64_t dwt_updated_at;
    uint32_t timer_prescaler;
    uint64_t timer_updated_at;
    struct mpu mpu;
    uint32_t empty_polls, silent_ticks;
    uint64_t polled_at;
};

/* The block being executed, and the counts before it was charged. */
struct current_block {
    uint32_t address, end;
    int32_t falling_through, branching;
    uint64_t cycles_before, instructions_before;
};

struct known_block {
    struct block_cost cost;
    uint64_t cycles_spent; /* since the last profile */
};

struct board {
    uint64_t cycles, instructions;
    uint64_t attention_at; /* from this cycle on, a block has more to do than add its cost */
    struct current_block block;
    struct known_block *flash_blocks; /* by halfword */
    unsigned watched_traits;
    uint8_t *alignment_checks; /* by halfword */

    const struct chip *chip;
    uc_engine *engine;
    uc_hook block_hook;
    uc_context *after_reset, *at_fault;
    uint8_t *flash, *ram, *side_ram;
    bool slow_ram, runs_from_ram;
    uint32_t protected_page;

    uint64_t budget_end;
    enum stop to_report;
    bool stopping, interrupted, reset_requested, traces_requested, fault_raised;
    uint32_t fault_cause, fault_address;

    struct registers registers;
    struct serial_line serial;
    uint64_t random_state;
    bool random_is_zero;   /* in the control of a leakage assessment */
    uint32_t random_words; /* read from the generator */
    struct fault_record first_fault;
    struct complaint complaints[MAX_COMPLAINTS];
    unsigned complaint_count;
    char unmodelled_name[32];
};

static inline uint32_t *peripheral_register(struct board *board, enum peripheral peripheral,
                                            uint32_t offset) {
    return &board->registers.peripherals[peripheral][offset / 4];
}

/* Makes the next block look at the budget, the timer, pending exceptions and requests. */
static inline void call_attention(struct board *board) {
    board->attention_at = 0;
}

/* board.c */
_Noreturn void give_up(const char *reason);
void must(uc_err error);
void *allocate(size_t bytes);
uint32_t read_register(const struct board *board, int name);
uint32_t read_numbered_register(const struct board *board, int number);
void write_register(const struct board *board, int name, uint32_t value);
void complain(struct board *board, const char *subject, const char *problem);
void complain_unmodelled(struct board *board, uint32_t address);
void report_soon(struct board *board, enum stop stop);

/* memory.c */
void map_memory(struct board *board, const uint8_t unique_id[UNIQUE_ID_BYTES]);
/* Null unless all of the range is in one memory. */
uint8_t *ram_at(const struct board *board, uint32_t address, uint32_t bytes);
const uint8_t *memory_at(const struct board *board, uint32_t address, uint32_t bytes);
bool read_word(const struct board *board, uint32_t address, uint32_t *word);

/* processor.c */
void create_processor(struct board *board);
_Noreturn void run_processor(struct board *board);
/* Abandons the current instruction, from inside one of Unicorn's hooks. */
void raise_fault(struct board *board, uint32_t cause, uint32_t address);

/* alignment.c */
void check_alignment(struct board *board);

/* exceptions.c */
enum exception exception_to_take(const struct board *board); /* 0 for none */
void take_exception(struct board *board, enum exception exception);
void take_supervisor_call(struct board *board);
void take_fault(struct board *board, uint32_t cause, uint32_t address);
void return_from_exception(struct board *board, uint32_t code);

/* system.c: the core's own peripherals */
void reset_system(struct board *board);
uint32_t read_system(struct board *board, uint32_t address);
void write_system(struct board *board, uint32_t address, uint32_t value, uint32_t mask);
void advance_systick(struct board *board);
bool systick_will_interrupt(const struct board *board);
int exception_priority(const struct board *board, enum exception exception);
bool fault_handler_enabled(const struct board *board, enum exception fault);
uint32_t vector_table(const struct board *board);
void record_fault_status(struct board *board, uint32_t cause, uint32_t address, bool escalated);

/* mpu.c */
uint32_t mpu_permissions(const struct board *board, uint32_t page);
uint32_t read_mpu(const struct board *board, uint32_t offset);
void write_mpu(struct board *board, uint32_t offset, uint32_t value);

/* peripherals.c */
void reset_peripherals(struct board *board);
uint32_t read_peripheral(struct board *board, uint32_t address);
void write_peripheral(struct board *board, uint32_t address, uint32_t value, uint32_t mask);
uint32_t next_random_word(uint64_t *state);
unsigned flash_wait_states(struct board *board);

/* clocks.c */
void reset_clocks(struct board *board);
void write_rcc(struct board *board, uint32_t offset, uint32_t value);
uint32_t core_hertz(struct board *board);
uint32_t uart_hertz(struct board *board);
uint32_t rng_hertz(struct board *board);
uint32_t timer_divider(struct board *board); /* core cycles to one of TIM2's clock */

/* timer.c */
void reset_timer(struct board *board);
uint32_t read_timer(struct board *board, uint32_t offset);
void write_timer(struct board *board, uint32_t offset, uint32_t value);

/* uart.c */
uint32_t read_uart(struct board *board, uint32_t offset);
void write_uart(struct board *board, uint32_t offset, uint32_t value);
uint32_t uart_baud(struct board *board);

/* trace_link.c */
_Noreturn void serve_traces(struct board *board);

/* link.c */
void receive_bytes(void *buffer, size_t bytes);
void send_bytes(const void *buffer, size_t bytes);
void receive_setup(struct board *board, struct chip *chip, uint8_t unique_id[UNIQUE_ID_BYTES]);
/* Reports to the host, and returns when it asks for more cycles. */
void serve_host(struct board *board, enum stop stop);

#endif
