#include "lines.h"

#include <stdbool.h>

#include "usart.h"

static const char DIGITS[] = "0123456789abcdef";

/* The value of a lower-case hexadecimal digit, or -1 for any other character. */
static int digit_value(uint8_t character)
{
    for (int value = 0; value < 16; value++) {
        if (DIGITS[value] == character) {
            return value;
        }
    }
    return -1;
}

void read_request(struct request *request)
{
    uint8_t kind, character;
    size_t digits = 0;
    bool well_formed = true;

    do {
        kind = usart_get();
    } while (kind == '\n');
    while ((character = usart_get()) != '\n') {
        const int value = digit_value(character);
        well_formed = well_formed && value >= 0 && digits < 2 * sizeof request->data;
        if (well_formed) {
            uint8_t *byte = &request->data[digits / 2];
            *byte = (uint8_t)(digits % 2 == 0 ? value << 4 : *byte | value);
            digits++;
        }
    }
    request->kind = well_formed && digits % 2 == 0 ? (char)kind : 0;
    request->size = digits / 2;
}

void reply(const uint8_t *data, size_t size)
{
    usart_put('+');
    for (size_t i = 0; i < size; i++) {
        usart_put((uint8_t)DIGITS[data[i] >> 4]);
        usart_put((uint8_t)DIGITS[data[i] & 15]);
    }
    usart_put('\n');
}

void refuse(const char *reason)
{
    usart_put('-');
    while (*reason != '\0') {
        usart_put((uint8_t)*reason++);
    }
    usart_put('\n');
}
