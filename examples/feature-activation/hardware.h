/* What differs between a real chip (stm32f4.c) and QEMU (qemu.c). */
#ifndef HARDWARE_H
#define HARDWARE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SERIAL_NUMBER_SIZE = 12 };

void read_serial_number(uint8_t out[SERIAL_NUMBER_SIZE]);

/* Storage for the log. Each word starts as all ones, and can be written once. */
extern const size_t storage_words;
uint32_t storage_read(size_t index);
void storage_write(size_t index, uint32_t word);

#endif
