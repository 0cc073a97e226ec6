#include "stopwatch.h"

#include "registers.h"

#define TRACE_ENABLE BIT(24)
#define COUNTER_ENABLE BIT(0)
#define LOAD_PRESCALER BIT(0)

void stopwatch_start(void) {
    DEMCR |= TRACE_ENABLE;
    DWT_CTRL |= COUNTER_ENABLE;
    TIM2_PSC = BIT(STOPWATCH_COARSE_SHIFT) - 1;
    TIM2_ARR = UINT32_MAX;
    TIM2_EGR = LOAD_PRESCALER;
    TIM2_CR1 = COUNTER_ENABLE;
}

/* A function of its own: an emulated board charges a whole block of code as it enters it. */
struct instant stopwatch_read(void) {
    const uint32_t cycles = DWT_CYCCNT;
    return (struct instant){cycles, TIM2_CNT};
}
