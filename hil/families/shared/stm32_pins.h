/* Clocks and pins, which work alike on every STM32. The family's header includes this
 * one, after it has defined GPIO_BASE, GPIO_CLOCKS and GPIO_FIRST_CLOCK. Port 0 is GPIOA. */
#ifndef STM32_PINS_H
#define STM32_PINS_H

#include "cortex_m.h"

#define GPIO_MODER(port) REGISTER(GPIO_BASE(port) + 0x00u)
#define GPIO_PUPDR(port) REGISTER(GPIO_BASE(port) + 0x0Cu)
#define GPIO_AFRL(port) REGISTER(GPIO_BASE(port) + 0x20u)
#define GPIO_AFRH(port) REGISTER(GPIO_BASE(port) + 0x24u)
#define GPIO_MODE_ALTERNATE 2u
#define GPIO_PULL_UP 1u

static inline void enable_clock(volatile uint32_t *clocks, uint32_t clock)
{
    *clocks |= clock;
    /* A peripheral ignores writes for two bus cycles after its clock starts. Reading waits. */
    (void)*clocks;
}

/* Sets one pin's field in a GPIO register that has `width` bits for each pin. */
static inline void set_pin_field(volatile uint32_t *fields, unsigned width, unsigned pin,
                                 uint32_t value)
{
    const uint32_t mask = (1u << width) - 1u;
    *fields = (*fields & ~(mask << width * pin)) | value << width * pin;
}

/* Gives a pin to the peripheral that has this alternate function on it. */
static inline void connect_pin(unsigned port, unsigned pin, uint32_t function)
{
    enable_clock(&GPIO_CLOCKS, GPIO_FIRST_CLOCK << port);
    set_pin_field(&GPIO_PUPDR(port), 2, pin, GPIO_PULL_UP); /* an unplugged line stays idle */
    set_pin_field(pin < 8 ? &GPIO_AFRL(port) : &GPIO_AFRH(port), 4, pin % 8, function);
    set_pin_field(&GPIO_MODER(port), 2, pin, GPIO_MODE_ALTERNATE);
}

#endif
