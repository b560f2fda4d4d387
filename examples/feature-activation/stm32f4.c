/* The chip's unique ID is its serial number, and one sector of flash holds the log. */
#include "flash.h"
#include "hardware.h"

#define UNIQUE_ID ((const volatile uint8_t *)0x1FFF7A10u)

const size_t storage_words = SECTOR_WORDS;

void read_serial_number(uint8_t out[SERIAL_NUMBER_SIZE])
{
    for (size_t i = 0; i < SERIAL_NUMBER_SIZE; i++) {
        out[i] = UNIQUE_ID[i];
    }
}

uint32_t storage_read(size_t index)
{
    return flash_words(0)[index];
}

void storage_write(size_t index, uint32_t word)
{
    (void)flash_write(0, index, word); /* the log reads it back */
}
