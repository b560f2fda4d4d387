/* The harness on QEMU's mps2-an505, a Cortex-M33, in the secure state that it boots in.
 * QEMU loads the whole image into RAM, so there is nothing to copy or clear. */
#include "og_hil.h"

typedef struct {
    volatile uint32_t data, state, control, interrupts, baud_divisor;
} cmsdk_uart;

#define UART0 ((cmsdk_uart *)0x50200000u)
#define TX_FULL 1u
#define RX_FULL 2u
#define TX_AND_RX_ENABLE 3u

static uint64_t memory[64 * 1024];
static uint64_t stack[2 * 1024];

static uint8_t read_byte(void *user)
{
    (void)user;
    while (!(UART0->state & RX_FULL)) {
    }
    return (uint8_t)UART0->data;
}

static void write_bytes(void *user, const uint8_t *data, size_t size)
{
    (void)user;
    for (size_t i = 0; i < size; i++) {
        while (UART0->state & TX_FULL) {
        }
        UART0->data = data[i];
    }
}

static const og_hil_port port = {.read = read_byte, .write = write_bytes};

void reset_handler(void)
{
    UART0->baud_divisor = 16;
    UART0->control = TX_AND_RX_ENABLE;
    (void)UART0->data; /* makes QEMU deliver what arrived before the UART was enabled */
    og_hil_serve(&port, memory, sizeof memory);
}

/* With no handlers, a fault locks the core up and QEMU exits. */
__attribute__((section(".vectors"), used)) static const struct {
    void *stack_top;
    void (*reset)(void);
} vectors = {stack + sizeof stack / sizeof *stack, reset_handler};
