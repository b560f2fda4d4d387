#include "usart.h"

#include "board.h"
#include "startup.h"
#include "stm32f4.h"

#if BOARD_USART == 1
#define USART USART1_BASE
#define USART_CLOCKS RCC_APB2ENR
#define USART_CLOCK RCC_APB2ENR_USART1EN
#define USART_FUNCTION 7u
#elif BOARD_USART == 2
#define USART USART2_BASE
#define USART_CLOCKS RCC_APB1ENR
#define USART_CLOCK RCC_APB1ENR_USART2EN
#define USART_FUNCTION 7u
#elif BOARD_USART == 6
#define USART USART6_BASE
#define USART_CLOCKS RCC_APB2ENR
#define USART_CLOCK RCC_APB2ENR_USART6EN
#define USART_FUNCTION 8u
#else
#error "BOARD_USART must be 1, 2 or 6"
#endif

void usart_init(void)
{
    connect_pin(BOARD_TX_PORT, BOARD_TX_PIN, USART_FUNCTION);
    connect_pin(BOARD_RX_PORT, BOARD_RX_PIN, USART_FUNCTION);
    enable_clock(&USART_CLOCKS, USART_CLOCK);
    /* With the default 16 samples for each bit, BRR is the number of clock cycles in a bit. */
    USART_BRR(USART) = (BOARD_CLOCK_HZ + BOARD_BAUD / 2) / BOARD_BAUD;
    USART_CR1(USART) = USART_CR1_UE | USART_CR1_TE | USART_CR1_RE;
}

/* Returns all the flags. */
static uint32_t wait_for(uint32_t flag)
{
    uint32_t flags;
    while (!((flags = USART_SR(USART)) & flag)) {
        spin();
    }
    return flags;
}

uint8_t usart_get(void)
{
    wait_for(USART_SR_RXNE);
    return (uint8_t)USART_DR(USART); /* reading SR, then DR, also clears an overrun */
}

void usart_put(uint8_t byte)
{
    wait_for(USART_SR_TXE);
    USART_DR(USART) = byte;
}

int usart_put_and_listen(uint8_t byte)
{
    const uint32_t flags = wait_for(USART_SR_TXE);
    USART_DR(USART) = byte;
    return flags & USART_SR_RXNE ? (uint8_t)USART_DR(USART) : -1;
}

void usart_flush(void)
{
    wait_for(USART_SR_TC);
}
