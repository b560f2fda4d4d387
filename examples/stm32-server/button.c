#include "board.h"
#include "hardware.h"
#include "stm32f4.h"

#define GPIO_IDR(port) REGISTER(GPIO_BASE(port) + 0x10u)
#define GPIO_PULL_DOWN 2u

enum { SAMPLES = 1000 }; /* a few hundred microseconds, so that a glitch is not a press */

/* Held means high, so a missing button or a port without a clock keeps enrolment closed. */
bool enrolment_button_is_held(void)
{
    RCC_AHB1ENR |= RCC_AHB1ENR_GPIOAEN << BOARD_BUTTON_PORT;
    (void)RCC_AHB1ENR; /* the port ignores writes for two bus cycles */
    GPIO_PUPDR(BOARD_BUTTON_PORT) |= GPIO_PULL_DOWN << 2 * BOARD_BUTTON_PIN;
    for (int i = 0; i < SAMPLES; i++) {
        if (!(GPIO_IDR(BOARD_BUTTON_PORT) >> BOARD_BUTTON_PIN & 1u)) {
            return false;
        }
    }
    return true;
}
