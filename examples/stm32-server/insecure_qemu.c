/* Replaces the random generator, the button and the programmable flash, which QEMU's STM32 lacks.
 * ANYONE CAN PREDICT THESE "RANDOM" BYTES, AND SO EVERY KEY. To prevent accidents, this file
 * compiles only with -DINSECURE_QEMU_BUILD, and gives no bytes on a real chip. */
#ifndef INSECURE_QEMU_BUILD
#error "insecure_qemu.c is not for real devices. Build rng.c, button.c and flash.c instead."
#endif

#include <string.h>

#include "flash.h"
#include "hardware.h"
#include "opaquegen/common.h"
#include "stm32f4.h"

#define RCC_CR REGISTER(0x40023800u)

/* QEMU reads this register as 0. A real chip never does, as one of its oscillators is on. */
static bool is_qemu(void)
{
    return RCC_CR == 0;
}

int random_fill(void *user, uint8_t *out, size_t size)
{
    static uint32_t state;
    (void)user;
    if (!is_qemu()) {
        og_wipe(out, size);
        return -1;
    }
    for (size_t i = 0; i < size; i++) {
        state = state * 1664525u + 1013904223u;
        out[i] = (uint8_t)(state >> 24);
    }
    return 0;
}

bool enrolment_button_is_held(void)
{
    return is_qemu();
}

/* RAM stands in for flash, so the account lasts only as long as QEMU runs. It starts as zeros,
 * which is a damaged store. The server replaces that, because the button is held. */
static uint32_t sectors[2][SECTOR_WORDS];

const volatile uint32_t *flash_words(int sector)
{
    return sectors[sector];
}

bool flash_erase(int sector)
{
    memset(sectors[sector], 0xFF, sizeof sectors[sector]);
    return true;
}

bool flash_write(int sector, size_t index, uint32_t word)
{
    sectors[sector][index] &= word;
    return true;
}
