/* link.h over the chip family's USART driver. */
#include "link.h"
#include "usart.h"

/* Bytes that arrived while the firmware was sending, as when it complains about noise just before
 * a request. The USART holds only one. The two positions wrap around with the buffer. */
static uint8_t early[256];
static uint8_t next_in, next_out;

void link_init(void)
{
    usart_init();
}

uint8_t link_get(void)
{
    return next_out != next_in ? early[next_out++] : usart_get();
}

void link_put(uint8_t byte)
{
    const int arrived = usart_put_and_listen(byte);
    if (arrived >= 0) {
        early[next_in++] = (uint8_t)arrived;
    }
}

void link_flush(void)
{
    usart_flush();
}
