#include "board.h"

#include <string.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define RCC_AHB1ENR REGISTER(0x40023830u)
#define RCC_APB1ENR REGISTER(0x40023840u)
#define GPIOA_MODER REGISTER(0x40020000u)
#define GPIOA_AFRL REGISTER(0x40020020u)
#define USART2_SR REGISTER(0x40004400u)
#define USART2_DR REGISTER(0x40004404u)
#define USART2_BRR REGISTER(0x40004408u)
#define USART2_CR1 REGISTER(0x4000440Cu)
#define DEMCR REGISTER(0xE000EDFCu)
#define DWT_CTRL REGISTER(0xE0001000u)
#define DWT_CYCCNT REGISTER(0xE0001004u)

enum { RECEIVED = 1 << 5, READY_TO_SEND = 1 << 7 }; /* in USART2_SR */

extern uint8_t data_start[], data_end[], data_image[], bss_start[], bss_end[], stack_top[];
int main(void);

static void wait_for(uint32_t flag)
{
    while (!(USART2_SR & flag)) {
        __asm__ volatile("yield"); /* does nothing on a chip, and tells the emulator that we wait */
    }
}

void board_read(uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        wait_for(RECEIVED);
        data[i] = (uint8_t)USART2_DR;
    }
}

void board_write(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        wait_for(READY_TO_SEND);
        USART2_DR = data[i];
    }
}

uint32_t board_cycles(void)
{
    return DWT_CYCCNT;
}

static void start_peripherals(void)
{
    RCC_AHB1ENR |= 1u << 0;  /* GPIOA's clock */
    RCC_APB1ENR |= 1u << 17; /* USART2's */
    (void)RCC_APB1ENR;       /* wait until they run */
    GPIOA_AFRL |= 7u << 8 | 7u << 12; /* PA2 and PA3 go to the USART */
    GPIOA_MODER |= 2u << 4 | 2u << 6;
    USART2_BRR = (16000000 + 115200 / 2) / 115200;
    USART2_CR1 = 1u << 13 | 1u << 3 | 1u << 2; /* on, sending and receiving */
    DEMCR |= 1u << 24;                         /* the cycle counter */
    DWT_CTRL |= 1u;
}

void reset(void)
{
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    start_peripherals();
    main();
}

static void halt(void)
{
    for (;;) {
        __asm__ volatile("yield");
    }
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, halt, halt};
