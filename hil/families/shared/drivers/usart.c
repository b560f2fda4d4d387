/* The USART of the families that came after the STM32F4. The family's usart_wiring.h says where it
 * is, and how its clock and pins are connected. */
#include "usart.h"

#include "board.h"
#include "startup.h"
#include "usart_wiring.h"

#define USART_CR1(base) REGISTER((base) + 0x00u)
#define USART_CR3(base) REGISTER((base) + 0x08u)
#define USART_BRR(base) REGISTER((base) + 0x0Cu)
#define USART_ISR(base) REGISTER((base) + 0x1Cu)
#define USART_RDR(base) REGISTER((base) + 0x24u)
#define USART_TDR(base) REGISTER((base) + 0x28u)
#define USART_CR1_UE (1u << 0)
#define USART_CR1_RE (1u << 2)
#define USART_CR1_TE (1u << 3)
#define USART_CR3_OVRDIS (1u << 12)
#define USART_ISR_RXNE (1u << 5)
#define USART_ISR_TC (1u << 6)
#define USART_ISR_TXE (1u << 7)

void usart_init(void)
{
    connect_pin(BOARD_TX_PORT, BOARD_TX_PIN, USART_FUNCTION(BOARD_TX_PORT, BOARD_TX_PIN));
    connect_pin(BOARD_RX_PORT, BOARD_RX_PIN, USART_FUNCTION(BOARD_RX_PORT, BOARD_RX_PIN));
    enable_clock(&USART_CLOCKS, USART_CLOCK);
    /* With the default 16 samples for each bit, BRR is the number of clock cycles in a bit. */
    USART_BRR(USART) = (BOARD_CLOCK_HZ + BOARD_BAUD / 2) / BOARD_BAUD;
    /* Otherwise one unread byte would stop the receiver until a flag was cleared. */
    USART_CR3(USART) = USART_CR3_OVRDIS;
    /* This comes last, as an enabled USART ignores changes to its settings. */
    USART_CR1(USART) = USART_CR1_UE | USART_CR1_TE | USART_CR1_RE;
}

/* Returns all the flags. */
static uint32_t wait_for(uint32_t flag)
{
    uint32_t flags;
    while (!((flags = USART_ISR(USART)) & flag)) {
        spin();
    }
    return flags;
}

uint8_t usart_get(void)
{
    wait_for(USART_ISR_RXNE);
    return (uint8_t)USART_RDR(USART);
}

void usart_put(uint8_t byte)
{
    wait_for(USART_ISR_TXE);
    USART_TDR(USART) = byte;
}

int usart_put_and_listen(uint8_t byte)
{
    const uint32_t flags = wait_for(USART_ISR_TXE);
    USART_TDR(USART) = byte;
    return flags & USART_ISR_RXNE ? (uint8_t)USART_RDR(USART) : -1;
}

void usart_flush(void)
{
    wait_for(USART_ISR_TC);
}
