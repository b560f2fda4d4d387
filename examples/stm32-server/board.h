/* An STM32F4DISCOVERY on its internal oscillator. Port 0 is GPIOA. */
#ifndef BOARD_H
#define BOARD_H

#define BOARD_CLOCK_HZ 16000000u
#define BOARD_BAUD 115200u
#define BOARD_USART 2
#define BOARD_TX_PORT 0u
#define BOARD_TX_PIN 2u
#define BOARD_RX_PORT 0u
#define BOARD_RX_PIN 3u

/* The blue user button. Its pin reads high while it is pressed. */
#define BOARD_BUTTON_PORT 0u
#define BOARD_BUTTON_PIN 0u

/* The green LED. */
#define BOARD_LIGHT_PORT 3u
#define BOARD_LIGHT_PIN 12u

#endif
