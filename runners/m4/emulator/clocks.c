/* The clock trees. Oscillators settle at once, but only those that the board has. */
#include "board.h"

enum { RCC_CR = 0x00, RCC_CFGR = 0x08, F4_PLLCFGR = 0x04, L4_PLLCFGR = 0x0C };
enum { L4_CCIPR = 0x88, L4_CRRCR = 0x98 };
enum { PLL_ON = 1 << 24, PLL_READY = 1 << 25 };
enum { F4_HSI_ON = 1, F4_HSI_READY = 2, F4_HSE_ON = 1 << 16, F4_HSE_READY = 1 << 17 };
enum { L4_MSI_ON = 1, L4_MSI_READY = 2, L4_HSI_ON = 1 << 8, L4_HSI_READY = 1 << 10 };
enum { L4_HSE_ON = 1 << 16, L4_HSE_READY = 1 << 17, L4_HSI48_ON = 1, L4_HSI48_READY = 2 };
enum { HSI_HERTZ = 16000000, F4_HSE_HERTZ = 8000000, HSI48_HERTZ = 48000000 };

static uint32_t *rcc(struct board *board, uint32_t offset) {
    return peripheral_register(board, RCC, offset);
}

static uint32_t field(uint32_t word, unsigned shift, unsigned bits) {
    return (word >> shift) & (BIT(bits) - 1);
}

static bool is_f4(const struct board *board) {
    return board->chip->family == STM32F4;
}

static uint32_t pll_offset(const struct board *board) {
    return is_f4(board) ? F4_PLLCFGR : L4_PLLCFGR;
}

static uint32_t hsi_hertz(struct board *board) {
    return *rcc(board, RCC_CR) & (is_f4(board) ? F4_HSI_ON : L4_HSI_ON) ? HSI_HERTZ : 0;
}

static uint32_t f4_hse_hertz(struct board *board) {
    return *rcc(board, RCC_CR) & F4_HSE_ON ? F4_HSE_HERTZ : 0;
}

static uint32_t l4_msi_hertz(struct board *board) {
    static const uint32_t KILOHERTZ[16] = {100,  200,  400,   800,   1000,  2000,
                                           4000, 8000, 16000, 24000, 32000, 48000};
    const uint32_t control = *rcc(board, RCC_CR);
    const uint32_t range = control & BIT(3) ? field(control, 4, 4) : 6;
    return control & L4_MSI_ON ? KILOHERTZ[range] * 1000 : 0;
}

/* The PLL's oscillator, before its output dividers; 0 if it does not lock. */
static uint32_t vco_hertz(struct board *board) {
    const uint32_t setup = *rcc(board, pll_offset(board));
    uint64_t hertz = 0;
    if (!(*rcc(board, RCC_CR) & PLL_ON)) {
        return 0;
    }
    if (is_f4(board)) {
        const uint64_t input = setup & BIT(22) ? f4_hse_hertz(board) : hsi_hertz(board);
        hertz = field(setup, 0, 6) < 2 ? 0 : input * field(setup, 6, 9) / field(setup, 0, 6);
        return hertz >= 100000000 && hertz <= 432000000 ? (uint32_t)hertz : 0;
    }
    const uint64_t inputs[4] = {0, l4_msi_hertz(board), hsi_hertz(board), 0};
    hertz = inputs[field(setup, 0, 2)] * field(setup, 8, 7) / (field(setup, 4, 4) + 1);
    return hertz >= 64000000 && hertz <= 344000000 ? (uint32_t)hertz : 0;
}

/* Dividers coded as 0 to 3 for 2 to 8. */
static uint32_t pll_output_hertz(struct board *board, unsigned shift) {
    return vco_hertz(board) / (2 * field(*rcc(board, pll_offset(board)), shift, 2) + 2);
}

static uint32_t source_hertz(struct board *board, uint32_t source) {
    if (is_f4(board)) {
        const uint32_t sources[4] = {hsi_hertz(board), f4_hse_hertz(board),
                                     pll_output_hertz(board, 16), 0};
        return sources[source];
    }
    const bool output_enabled = *rcc(board, L4_PLLCFGR) & BIT(24);
    const uint32_t sources[4] = {l4_msi_hertz(board), hsi_hertz(board), 0,
                                 output_enabled ? pll_output_hertz(board, 25) : 0};
    return sources[source];
}

static uint32_t system_hertz(struct board *board) {
    return source_hertz(board, field(*rcc(board, RCC_CFGR), 2, 2));
}

uint32_t core_hertz(struct board *board) {
    static const uint8_t SHIFTS[16] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 6, 7, 8, 9};
    return system_hertz(board) >> SHIFTS[field(*rcc(board, RCC_CFGR), 4, 4)];
}

static uint32_t apb1_divider(struct board *board) {
    const uint32_t code = field(*rcc(board, RCC_CFGR), is_f4(board) ? 10 : 8, 3);
    return code < 4 ? 1 : BIT(code - 3);
}

/* A divided bus gives its timers twice its own rate. */
uint32_t timer_divider(struct board *board) {
    return (apb1_divider(board) + 1) / 2;
}

uint32_t uart_hertz(struct board *board) {
    const uint32_t bus = core_hertz(board) / apb1_divider(board);
    if (is_f4(board)) {
        return bus;
    }
    const uint32_t sources[4] = {bus, system_hertz(board), hsi_hertz(board), 0};
    return sources[field(*rcc(board, L4_CCIPR), 10, 2)];
}

uint32_t rng_hertz(struct board *board) {
    const uint32_t setup = *rcc(board, pll_offset(board));
    if (is_f4(board)) {
        return field(setup, 24, 4) < 2 ? 0 : vco_hertz(board) / field(setup, 24, 4);
    }
    const uint32_t sources[4] = {*rcc(board, L4_CRRCR) & L4_HSI48_ON ? HSI48_HERTZ : 0, 0,
                                 setup & BIT(20) ? pll_output_hertz(board, 21) : 0,
                                 l4_msi_hertz(board)};
    return sources[field(*rcc(board, L4_CCIPR), 26, 2)];
}

static void set_flag(uint32_t *word, uint32_t flag, bool is_set) {
    *word = is_set ? *word | flag : *word & ~flag;
}

static void settle(struct board *board) {
    uint32_t *control = rcc(board, RCC_CR);
    if (is_f4(board)) {
        set_flag(control, F4_HSI_READY, *control & F4_HSI_ON);
        set_flag(control, F4_HSE_READY, *control & F4_HSE_ON);
    } else {
        set_flag(control, L4_MSI_READY, *control & L4_MSI_ON);
        set_flag(control, L4_HSI_READY, *control & L4_HSI_ON);
        set_flag(control, L4_HSE_READY, false);
        set_flag(rcc(board, L4_CRRCR), L4_HSI48_READY, *rcc(board, L4_CRRCR) & L4_HSI48_ON);
        if (*control & L4_HSE_ON) {
            complain(board, "HSE", "was started, but the board has no crystal for it");
        }
    }
    set_flag(control, PLL_READY, vco_hertz(board) != 0);
    if ((*control & PLL_ON) && !(*control & PLL_READY)) {
        complain(board, "the PLL", "was started with its source off or its factors out of range");
    }
    uint32_t *configuration = rcc(board, RCC_CFGR);
    const uint32_t wanted = field(*configuration, 0, 2);
    if (source_hertz(board, wanted)) {
        *configuration = (*configuration & ~UINT32_C(0xC)) | wanted << 2;
    }
}

void write_rcc(struct board *board, uint32_t offset, uint32_t value) {
    uint32_t *word = rcc(board, offset);
    const uint32_t before = *word;
    /* Only the L4's output enables may change while the PLL runs. */
    const uint32_t output_enables = is_f4(board) ? 0 : BIT(16) | BIT(20) | BIT(24);
    if (offset == pll_offset(board) && (*rcc(board, RCC_CR) & PLL_ON) &&
        ((value ^ before) & ~output_enables)) {
        complain(board, "the PLL", "was configured while it was running");
        return;
    }
    *word = offset == RCC_CFGR ? (value & ~UINT32_C(0xC)) | (before & 0xC) : value;
    if (system_hertz(board) == 0) {
        *word = before; /* the clock in use cannot be stopped */
    }
    settle(board);
}

void reset_clocks(struct board *board) {
    *rcc(board, RCC_CR) = is_f4(board) ? 0x83 : 0x63;
    *rcc(board, pll_offset(board)) = is_f4(board) ? 0x24003010 : 0x1000;
}
