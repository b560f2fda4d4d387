/* Two sectors of flash, numbered 0 and 1. flash.c drives the STM32F4's. Under QEMU,
 * insecure_qemu.c keeps them in RAM. */
#ifndef FLASH_H
#define FLASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SECTOR_WORDS = 16 * 1024 / 4 };
#define ERASED_WORD 0xFFFFFFFFu

const volatile uint32_t *flash_words(int sector);

/* These two return false if the hardware reports an error. They do not read back. A word is
 * written at most once between erases. */
bool flash_erase(int sector);
bool flash_write(int sector, size_t index, uint32_t word);

#endif
