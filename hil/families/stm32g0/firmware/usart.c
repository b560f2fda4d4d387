#include "usart.h"

#include "board.h"
#include "startup.h"
#include "stm32g0.h"

#if BOARD_USART == 1
#define USART USART1_BASE
#define USART_CLOCKS RCC_APBENR2
#define USART_CLOCK RCC_APBENR2_USART1EN
#elif BOARD_USART == 2
#define USART USART2_BASE
#define USART_CLOCKS RCC_APBENR1
#define USART_CLOCK RCC_APBENR1_USART2EN
#else
#error "BOARD_USART must be 1 or 2"
#endif

/* These USARTs are alternate function 1 on port A, and 0 on port B. */
#define USART_FUNCTION(port) ((port) == 0 ? 1u : 0u)

void usart_init(void)
{
    connect_pin(BOARD_TX_PORT, BOARD_TX_PIN, USART_FUNCTION(BOARD_TX_PORT));
    connect_pin(BOARD_RX_PORT, BOARD_RX_PIN, USART_FUNCTION(BOARD_RX_PORT));
    enable_clock(&USART_CLOCKS, USART_CLOCK);
    /* With the default 16 samples for each bit, BRR is the number of clock cycles in a bit. */
    USART_BRR(USART) = (BOARD_CLOCK_HZ + BOARD_BAUD / 2) / BOARD_BAUD;
    /* Otherwise one unread byte would stop the receiver until a flag was cleared. */
    USART_CR3(USART) = USART_CR3_OVRDIS;
    /* This comes last, as an enabled USART ignores changes to its settings. */
    USART_CR1(USART) = USART_CR1_UE | USART_CR1_TE | USART_CR1_RE;
}

static void wait_for(uint32_t flag)
{
    while (!(USART_ISR(USART) & flag)) {
        spin();
    }
}

uint8_t usart_get(void)
{
    wait_for(USART_ISR_RXNE_RXFNE);
    return (uint8_t)USART_RDR(USART);
}

void usart_put(uint8_t byte)
{
    wait_for(USART_ISR_TXE_TXFNF);
    USART_TDR(USART) = byte;
}

void usart_flush(void)
{
    wait_for(USART_ISR_TC);
}
