#include "meter.h"
#include "stm32g0.h"

/* After reset TIM2 has the core's clock, no prescaler, and counts through all 32 bits. */
void meter_enable_counter(void)
{
    enable_clock(&RCC_APBENR1, RCC_APBENR1_TIM2EN);
    TIM2_CR1 = TIM_CR1_CEN;
}
