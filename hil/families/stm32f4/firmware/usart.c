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

static void enable_clock(volatile uint32_t *clocks, uint32_t clock)
{
    *clocks |= clock;
    /* A peripheral ignores writes for two bus cycles after its clock starts. Reading waits. */
    (void)*clocks;
}

/* Sets one pin's field in a GPIO register that has `width` bits for each pin. */
static void set_pin_field(volatile uint32_t *fields, unsigned width, unsigned pin, uint32_t value)
{
    const uint32_t mask = (1u << width) - 1u;
    *fields = (*fields & ~(mask << width * pin)) | value << width * pin;
}

static void connect_pin(unsigned port, unsigned pin)
{
    enable_clock(&RCC_AHB1ENR, RCC_AHB1ENR_GPIOAEN << port);
    set_pin_field(&GPIO_PUPDR(port), 2, pin, GPIO_PULL_UP); /* an unplugged line stays idle */
    set_pin_field(pin < 8 ? &GPIO_AFRL(port) : &GPIO_AFRH(port), 4, pin % 8, USART_FUNCTION);
    set_pin_field(&GPIO_MODER(port), 2, pin, GPIO_MODE_ALTERNATE);
}

void usart_init(void)
{
    connect_pin(BOARD_TX_PORT, BOARD_TX_PIN);
    connect_pin(BOARD_RX_PORT, BOARD_RX_PIN);
    enable_clock(&USART_CLOCKS, USART_CLOCK);
    /* With the default 16 samples for each bit, BRR is the number of clock cycles in a bit. */
    USART_BRR(USART) = (BOARD_CLOCK_HZ + BOARD_BAUD / 2) / BOARD_BAUD;
    USART_CR1(USART) = USART_CR1_UE | USART_CR1_TE | USART_CR1_RE;
}

static void wait_for(uint32_t flag)
{
    while (!(USART_SR(USART) & flag)) {
        spin();
    }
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

void usart_flush(void)
{
    wait_for(USART_SR_TC);
}
