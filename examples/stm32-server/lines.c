/* Packets on a serial line: each is one line of lower-case hexadecimal. A "\n" always ends a
 * packet, so the two sides find each other again after lost bytes. A packet may hold part of a
 * secret record, so digits are converted by arithmetic, without a table or a branch. */
#include <stdbool.h>

#include "packets.h"
#include "usart.h"

static uint8_t digit_for(uint32_t value)
{
    const uint32_t if_letter = (9 - value) >> 8; /* its low byte is 0xFF from 10 up, or else 0 */
    return (uint8_t)('0' + value + (if_letter & ('a' - '0' - 10)));
}

/* Any other character also gives a value, which digit_for does not turn back into it. */
static uint32_t value_of(uint8_t digit)
{
    return (digit + 9u * (digit >> 6)) & 15;
}

void packets_start(void)
{
    usart_init();
}

/* Returns the number of bytes in the next line, or 0 if it is malformed or too long. */
static size_t read_line(uint8_t packet[PACKET_SIZE])
{
    uint8_t character;
    size_t digits = 0;
    bool well_formed = true;

    while ((character = usart_get()) != '\n') {
        const uint32_t value = value_of(character);
        well_formed = well_formed && digit_for(value) == character && digits < 2 * PACKET_SIZE;
        if (well_formed) {
            uint8_t *byte = &packet[digits / 2];
            *byte = (uint8_t)(digits % 2 == 0 ? value << 4 : *byte | value);
            digits++;
        }
    }
    return well_formed && digits % 2 == 0 ? digits / 2 : 0;
}

size_t packet_receive(uint8_t packet[PACKET_SIZE])
{
    size_t size;
    do {
        size = read_line(packet);
    } while (size == 0);
    return size;
}

void packet_send(const uint8_t *packet, size_t size)
{
    usart_put('\n'); /* ends any noise that came before */
    for (size_t i = 0; i < size; i++) {
        usart_put(digit_for(packet[i] >> 4));
        usart_put(digit_for(packet[i] & 15));
    }
    usart_put('\n');
}
