#include "board.h"
#include "hardware.h"
#include "stm32f4.h"

#define GPIO_IDR(port) REGISTER(GPIO_BASE(port) + 0x10u)
#define GPIO_PULL_DOWN 2u

enum { SAMPLES = 1000 }; /* a few hundred microseconds, so that a glitch is not a press */

/* Only a pin that stays high counts as a press. A missing button, or a port without a clock, reads
 * low, so a hardware fault cannot open enrolment. */
bool enrolment_button_is_held(void)
{
    RCC_AHB1ENR |= RCC_AHB1ENR_GPIOAEN << BOARD_BUTTON_PORT;
    (void)RCC_AHB1ENR; /* wait: the port ignores writes for two bus cycles after its clock starts */
    GPIO_PUPDR(BOARD_BUTTON_PORT) |= GPIO_PULL_DOWN << 2 * BOARD_BUTTON_PIN;
    for (int i = 0; i < SAMPLES; i++) {
        if (!(GPIO_IDR(BOARD_BUTTON_PORT) >> BOARD_BUTTON_PIN & 1u)) {
            return false;
        }
    }
    return true;
}
