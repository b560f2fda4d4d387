/* An STM32F4 stays on its 16 MHz internal oscillator, unless board.h asks for the full clock. That
 * comes from the same oscillator through the PLL, so a board needs no crystal. */
#include "clock.h"

#include "board.h"
#include "stm32f4.h"

#ifdef BOARD_FULL_CLOCK

#define RCC_CR REGISTER(0x40023800u)
#define RCC_PLLCFGR REGISTER(0x40023804u)
#define RCC_CFGR REGISTER(0x40023808u)
#define RCC_CR_PLLON (1u << 24)
#define RCC_CR_PLLRDY (1u << 25)
#define RCC_PLLCFGR_PLLM (0x3Fu << 0)
#define RCC_PLLCFGR_PLLN (0x1FFu << 6)
#define RCC_PLLCFGR_PLLP (3u << 16)
#define RCC_PLLCFGR_PLLQ (0xFu << 24)
#define RCC_CFGR_SW (3u << 0)
#define RCC_CFGR_SWS (3u << 2)
#define RCC_CFGR_PPRE1 (7u << 10)
#define RCC_CFGR_PPRE2 (7u << 13)
#define RCC_APB1ENR_PWREN (1u << 28)

#define PWR_CR REGISTER(0x40007000u)
#define PWR_CSR REGISTER(0x40007004u)
#define PWR_CR_VOS (3u << 14)
#define PWR_CR_ODEN (1u << 16)
#define PWR_CR_ODSWEN (1u << 17)
#define PWR_CSR_VOSRDY (1u << 14)
#define PWR_CSR_ODRDY (1u << 16)
#define PWR_CSR_ODSWRDY (1u << 17)

#define FLASH_ACR REGISTER(0x40023C00u)
#define FLASH_ACR_LATENCY (7u << 0)
#define FLASH_ACR_PRFTEN (1u << 8)
#define FLASH_ACR_ICEN (1u << 9)
#define FLASH_ACR_DCEN (1u << 10)

#define DBGMCU_IDCODE REGISTER(0xE0042000u)
#define DBGMCU_IDCODE_DEV_ID 0xFFFu
#define F405_REVISION_A 0x411u /* the DEV_ID of the first STM32F405 and F407 chips */

#define SOURCE_PLL 2u /* in SW and SWS */
#define BUS_PRESCALER (BOARD_BUS_DIVIDER == 2 ? 4u : 5u) /* how PPRE1 and PPRE2 write 2 and 4 */

/* `value`, moved up into the bits of `mask`. */
static uint32_t in_field(uint32_t mask, uint32_t value)
{
    return value * (mask & (0u - mask));
}

static void set_field(volatile uint32_t *fields, uint32_t mask, uint32_t value)
{
    *fields = (*fields & ~mask) | in_field(mask, value);
}

static int comes_up(volatile uint32_t *status, uint32_t flag)
{
    return becomes(status, flag, flag);
}

/* The core's voltage can only be chosen while the PLL is off, and rises once that is on. */
static int start_pll(void)
{
    enable_clock(&RCC_APB1ENR, RCC_APB1ENR_PWREN);
    set_field(&PWR_CR, PWR_CR_VOS, BOARD_VOLTAGE);
    set_field(&RCC_PLLCFGR, RCC_PLLCFGR_PLLM, BOARD_PLL_M);
    set_field(&RCC_PLLCFGR, RCC_PLLCFGR_PLLN, BOARD_PLL_N);
    set_field(&RCC_PLLCFGR, RCC_PLLCFGR_PLLP, BOARD_PLL_P / 2 - 1);
    set_field(&RCC_PLLCFGR, RCC_PLLCFGR_PLLQ, BOARD_PLL_Q);
    RCC_CR |= RCC_CR_PLLON;
    return comes_up(&RCC_CR, RCC_CR_PLLRDY);
}

/* Above 168 MHz, the voltage regulator must be in its over-drive mode. */
static int start_overdrive(void)
{
    PWR_CR |= PWR_CR_ODEN;
    if (!comes_up(&PWR_CSR, PWR_CSR_ODRDY)) {
        return 0;
    }
    PWR_CR |= PWR_CR_ODSWEN;
    return comes_up(&PWR_CSR, PWR_CSR_ODSWRDY);
}

/* Revision A of the STM32F405 and F407, found on early Discovery boards, cannot prefetch. */
static int prepare_flash(void)
{
    const int can_prefetch = (DBGMCU_IDCODE & DBGMCU_IDCODE_DEV_ID) != F405_REVISION_A;

    FLASH_ACR = BOARD_WAIT_STATES | FLASH_ACR_ICEN | FLASH_ACR_DCEN |
                (can_prefetch ? FLASH_ACR_PRFTEN : 0u);
    return becomes(&FLASH_ACR, FLASH_ACR_LATENCY, BOARD_WAIT_STATES);
}

void clock_init(void)
{
    if (!start_pll() || (BOARD_OVERDRIVE && !start_overdrive()) ||
        !comes_up(&PWR_CSR, PWR_CSR_VOSRDY) || !prepare_flash()) {
        return;
    }
    /* Both buses get the slower one's clock, so that all the USARTs have the same. */
    set_field(&RCC_CFGR, RCC_CFGR_PPRE1, BUS_PRESCALER);
    set_field(&RCC_CFGR, RCC_CFGR_PPRE2, BUS_PRESCALER);
    set_field(&RCC_CFGR, RCC_CFGR_SW, SOURCE_PLL);
    if (!becomes(&RCC_CFGR, RCC_CFGR_SWS, in_field(RCC_CFGR_SWS, SOURCE_PLL))) {
        RCC_CFGR = 0; /* as after reset */
    }
}

int clock_is_full(void)
{
    return (RCC_CFGR & RCC_CFGR_SWS) == in_field(RCC_CFGR_SWS, SOURCE_PLL);
}

#else

void clock_init(void)
{
}

#endif
