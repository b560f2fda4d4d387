/* link.h over the chip family's USART driver. */
#include "link.h"
#include "usart.h"

void link_init(void)
{
    usart_init();
}

uint8_t link_get(void)
{
    return usart_get();
}

void link_put(uint8_t byte)
{
    usart_put(byte);
}

void link_flush(void)
{
    usart_flush();
}
