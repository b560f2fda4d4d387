/* A polled serial line: 8 data bits, no parity, 1 stop bit.
 * The program's board.h chooses the USART, its pins and its baud rate. */
#ifndef USART_H
#define USART_H

#include <stdint.h>

void usart_init(void);

/* Waits for a byte. Bytes that arrive while the program is busy elsewhere are lost. */
uint8_t usart_get(void);

void usart_put(uint8_t byte);

/* Sends a byte, and returns one that has arrived meanwhile, or -1. */
int usart_put_and_listen(uint8_t byte);

/* Waits until the last byte has left the pin. */
void usart_flush(void);

#endif
