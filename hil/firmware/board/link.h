/* The byte stream to the runner. A firmware links one of link_usart.c and link_rtt.c. */
#ifndef LINK_H
#define LINK_H

#include <stdint.h>

void link_init(void);
uint8_t link_get(void);
void link_put(uint8_t byte);

/* Waits until all that was put has been delivered, as a reset would lose it. */
void link_flush(void);

#endif
