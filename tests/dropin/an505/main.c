/* The runner's server on QEMU's mps2-an505, a Cortex-M33, in the secure state that it boots in.
 * QEMU loads the whole image into RAM, so there is nothing to copy or clear. */
#include "server.h"

typedef struct {
    volatile uint32_t data, state, control, interrupts, baud_divisor;
} cmsdk_uart;

#define UART0 ((cmsdk_uart *)0x50200000u)
#define TX_FULL 1u
#define RX_FULL 2u
#define TX_AND_RX_ENABLE 3u

static uint64_t memory[64 * 1024];
static uint64_t stack[2 * 1024];

static void put(uint8_t byte)
{
    while (UART0->state & TX_FULL) {
    }
    UART0->data = byte;
}

void reset_handler(void)
{
    UART0->baud_divisor = 16;
    UART0->control = TX_AND_RX_ENABLE;
    (void)UART0->data; /* makes QEMU deliver what arrived before the UART was enabled */
    server_start((uint8_t *)memory, sizeof memory, put);
    for (;;) {
        if (UART0->state & RX_FULL) {
            server_receive((uint8_t)UART0->data);
        }
    }
}

/* With no handlers, a fault locks the core up and QEMU exits. */
__attribute__((section(".vectors"), used)) static const struct {
    void *stack_top;
    void (*reset)(void);
} vectors = {stack + sizeof stack / sizeof *stack, reset_handler};
