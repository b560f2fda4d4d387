/* An STM32F4 on its internal oscillator, with USART2 on PA2 and PA3. Port 0 is GPIOA. */
#ifndef BOARD_H
#define BOARD_H

#define BOARD_CLOCK_HZ 16000000u
#define BOARD_BAUD 115200u
#define BOARD_USART 2
#define BOARD_TX_PORT 0u
#define BOARD_TX_PIN 2u
#define BOARD_RX_PORT 0u
#define BOARD_RX_PIN 3u

#endif
