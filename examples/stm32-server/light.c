#include "board.h"
#include "hardware.h"
#include "stm32f4.h"

#define GPIO_BSRR(port) REGISTER(GPIO_BASE(port) + 0x18u) /* bit n sets pin n; n + 16 clears it */
#define GPIO_OUTPUT 1u

void light_set(bool on)
{
    RCC_AHB1ENR |= RCC_AHB1ENR_GPIOAEN << BOARD_LIGHT_PORT;
    (void)RCC_AHB1ENR; /* wait: the port ignores writes for two bus cycles after its clock starts */
    GPIO_BSRR(BOARD_LIGHT_PORT) = 1u << (BOARD_LIGHT_PIN + (on ? 0 : 16));
    GPIO_MODER(BOARD_LIGHT_PORT) |= GPIO_OUTPUT << 2 * BOARD_LIGHT_PIN;
}
