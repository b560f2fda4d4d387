/* What the server needs of an STM32F4 on its 16 MHz internal oscillator. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

/* USART2 on PA2 and PA3, at 115,200 baud. */
void board_read(uint8_t *data, size_t size);
void board_write(const uint8_t *data, size_t size);

uint32_t board_cycles(void);

#endif
