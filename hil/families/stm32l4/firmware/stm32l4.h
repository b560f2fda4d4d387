/* The few STM32L4 registers that a clock and a serial line need, under ST's names. */
#ifndef STM32L4_H
#define STM32L4_H

#include "cortex_m.h"

#define RCC_CR REGISTER(0x40021000u)
#define RCC_CFGR REGISTER(0x40021008u)
#define RCC_AHB2ENR REGISTER(0x4002104Cu)
#define RCC_APB1ENR1 REGISTER(0x40021058u)
#define RCC_APB2ENR REGISTER(0x40021060u)
#define RCC_CR_HSION (1u << 8)
#define RCC_CR_HSIRDY (1u << 10)
#define RCC_CFGR_SW (3u << 0)
#define RCC_CFGR_SWS (3u << 2)
#define RCC_AHB2ENR_GPIOAEN (1u << 0) /* the other ports follow in order */
#define RCC_APB1ENR1_USART2EN (1u << 17)
#define RCC_APB2ENR_USART1EN (1u << 14)

#define GPIO_BASE(port) (0x48000000u + 0x400u * (port))
#define GPIO_CLOCKS RCC_AHB2ENR
#define GPIO_FIRST_CLOCK RCC_AHB2ENR_GPIOAEN
#include "stm32_pins.h"

#define USART1_BASE 0x40013800u
#define USART2_BASE 0x40004400u

#endif
