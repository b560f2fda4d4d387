/* The byte stream to and from the host. Either link_usart.c or link_rtt.c implements it. */
#ifndef LINK_H
#define LINK_H

#include <stdint.h>

void link_init(void);
uint8_t link_get(void);
void link_put(uint8_t byte);

/* Waits until every byte has been sent. Call it before a reset, which would lose the rest. */
void link_flush(void);

#endif
