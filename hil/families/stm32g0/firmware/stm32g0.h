/* The few STM32G0 registers that a serial line and a timer need, under ST's names. */
#ifndef STM32G0_H
#define STM32G0_H

#include "cortex_m.h"

#define RCC_IOPENR REGISTER(0x40021034u)
#define RCC_APBENR1 REGISTER(0x4002103Cu)
#define RCC_APBENR2 REGISTER(0x40021040u)
#define RCC_IOPENR_GPIOAEN (1u << 0) /* the other ports follow in order */
#define RCC_APBENR1_TIM2EN (1u << 0)
#define RCC_APBENR1_USART2EN (1u << 17)
#define RCC_APBENR2_USART1EN (1u << 14)

#define GPIO_BASE(port) (0x50000000u + 0x400u * (port))
#define GPIO_CLOCKS RCC_IOPENR
#define GPIO_FIRST_CLOCK RCC_IOPENR_GPIOAEN
#include "stm32_pins.h"

#define TIM2_CR1 REGISTER(0x40000000u)
#define TIM_CR1_CEN (1u << 0)

#define USART1_BASE 0x40013800u
#define USART2_BASE 0x40004400u

#endif
