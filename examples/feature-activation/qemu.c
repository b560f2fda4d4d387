/* QEMU's STM32 has no unique ID and cannot program its flash. So this has a fixed serial number,
 * and keeps the log in RAM. NOT FOR A REAL DEVICE: after a reset, old grants work again. */
#include "hardware.h"

enum { WORDS = 32 };

const size_t storage_words = WORDS;
static uint32_t cleared_bits[WORDS];

void read_serial_number(uint8_t out[SERIAL_NUMBER_SIZE])
{
    for (size_t i = 0; i < SERIAL_NUMBER_SIZE; i++) {
        out[i] = (uint8_t)i;
    }
}

uint32_t storage_read(size_t index)
{
    return ~cleared_bits[index];
}

void storage_write(size_t index, uint32_t word)
{
    cleared_bits[index] |= ~word;
}
