#include "line.h"

#include "usart.h"

static const char digits[] = "0123456789abcdef";

void send_text(const char *text)
{
    for (; *text != '\0'; text++) {
        usart_put((uint8_t)*text);
    }
}

void send_hex(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        usart_put((uint8_t)digits[bytes[i] >> 4]);
        usart_put((uint8_t)digits[bytes[i] & 15]);
    }
}

void send_number(uint16_t number)
{
    const uint8_t bytes[2] = {(uint8_t)(number >> 8), (uint8_t)number};

    send_hex(bytes, sizeof bytes);
}

/* The value of the next character, or -1 if it is no digit. */
static int receive_digit(void)
{
    const uint8_t character = usart_get();

    if (character >= '0' && character <= '9') {
        return character - '0';
    }
    return character >= 'a' && character <= 'f' ? character - 'a' + 10 : -1;
}

int ask_for_bytes(void *user, uint8_t *out, size_t size)
{
    (void)user;
    send_text("more ");
    send_number((uint16_t)size);
    send_text("\n");
    for (size_t i = 0; i < size; i++) {
        const int high = receive_digit(), low = high < 0 ? -1 : receive_digit();

        if (low < 0) {
            return -1;
        }
        out[i] = (uint8_t)(high << 4 | low);
    }
    return 0;
}
