/* The few STM32F4 registers that a serial line needs, under ST's names. */
#ifndef STM32F4_H
#define STM32F4_H

#include "cortex_m.h"

#define RCC_AHB1ENR REGISTER(0x40023830u)
#define RCC_APB1ENR REGISTER(0x40023840u)
#define RCC_APB2ENR REGISTER(0x40023844u)
#define RCC_AHB1ENR_GPIOAEN (1u << 0) /* the other ports follow in order */
#define RCC_APB1ENR_USART2EN (1u << 17)
#define RCC_APB2ENR_USART1EN (1u << 4)
#define RCC_APB2ENR_USART6EN (1u << 5)

#define GPIO_BASE(port) (0x40020000u + 0x400u * (port))
#define GPIO_CLOCKS RCC_AHB1ENR
#define GPIO_FIRST_CLOCK RCC_AHB1ENR_GPIOAEN
#include "stm32_pins.h"

#define USART1_BASE 0x40011000u
#define USART2_BASE 0x40004400u
#define USART6_BASE 0x40011400u
#define USART_SR(base) REGISTER((base) + 0x00u)
#define USART_DR(base) REGISTER((base) + 0x04u)
#define USART_BRR(base) REGISTER((base) + 0x08u)
#define USART_CR1(base) REGISTER((base) + 0x0Cu)
#define USART_SR_RXNE (1u << 5)
#define USART_SR_TC (1u << 6)
#define USART_SR_TXE (1u << 7)
#define USART_CR1_RE (1u << 2)
#define USART_CR1_TE (1u << 3)
#define USART_CR1_UE (1u << 13)

#endif
