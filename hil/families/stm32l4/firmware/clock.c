/* An STM32L4 starts at 4 MHz, which is slow and does not divide to the higher baud rates. This moves
 * it to its 16 MHz oscillator, HSI16. In the voltage range after reset, that needs no wait state. */
#include "clock.h"

#include "stm32l4.h"

#define SW_HSI16 (1u << 0)
#define SWS_HSI16 (1u << 2)

void clock_init(void)
{
    RCC_CR |= RCC_CR_HSION;
    if (becomes(&RCC_CR, RCC_CR_HSIRDY, RCC_CR_HSIRDY)) {
        RCC_CFGR = (RCC_CFGR & ~RCC_CFGR_SW) | SW_HSI16;
        (void)becomes(&RCC_CFGR, RCC_CFGR_SWS, SWS_HSI16);
    }
}
