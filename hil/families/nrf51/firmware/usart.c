/* The nRF51's UART, for QEMU, which needs no baud rate and no pin directions. */
#include "usart.h"

#include "board.h"
#include "cortex_m.h"
#include "startup.h"

#define UART0_TASKS_STARTRX REGISTER(0x40002000u)
#define UART0_TASKS_STARTTX REGISTER(0x40002008u)
#define UART0_EVENTS_RXDRDY REGISTER(0x40002108u)
#define UART0_EVENTS_TXDRDY REGISTER(0x4000211Cu)
#define UART0_ENABLE REGISTER(0x40002500u)
#define UART0_PSELTXD REGISTER(0x4000250Cu)
#define UART0_PSELRXD REGISTER(0x40002514u)
#define UART0_RXD REGISTER(0x40002518u)
#define UART0_TXD REGISTER(0x4000251Cu)
#define ENABLED 4u

#define SYST_CSR REGISTER(0xE000E010u)
#define SYST_RVR REGISTER(0xE000E014u)
#define SYST_CSR_ENABLE (1u << 0)
#define SYST_CSR_CLKSOURCE (1u << 2)

void usart_init(void)
{
    UART0_PSELTXD = BOARD_TX_PIN;
    UART0_PSELRXD = BOARD_RX_PIN;
    UART0_ENABLE = ENABLED;
    UART0_TASKS_STARTTX = 1;
    UART0_TASKS_STARTRX = 1;
    /* QEMU notices that the receiver has started only when a timer next wakes its main loop. */
    SYST_RVR = BOARD_CLOCK_HZ / 10;
    SYST_CSR = SYST_CSR_ENABLE | SYST_CSR_CLKSOURCE;
}

static void take_event(volatile uint32_t *event)
{
    while (!*event) {
        spin();
    }
    *event = 0;
}

uint8_t usart_get(void)
{
    take_event(&UART0_EVENTS_RXDRDY); /* first, as reading RXD may raise the next one */
    return (uint8_t)UART0_RXD;
}

void usart_put(uint8_t byte)
{
    UART0_TXD = byte;
    take_event(&UART0_EVENTS_TXDRDY);
}

/* usart_put has already waited for each byte to leave. */
void usart_flush(void)
{
}
