/* A driver for the STM32F4's true random number generator. At any sign of a fault it returns an
 * error, and never bytes that might be predictable. */
#include "hardware.h"
#include "opaquegen/common.h"
#include "stm32f4.h"

#if STM32_PART != 405 && STM32_PART != 407 && STM32_PART != 415 && STM32_PART != 417 && \
    STM32_PART != 427 && STM32_PART != 429 && STM32_PART != 437 && STM32_PART != 439
#error "This part has no random generator that rng.c can drive (an F401, F411 or F446 has none). Choose an F405, F407, F415, F417, F427, F429, F437 or F439, or write random_fill for another true source."
#endif

#define RCC_CR REGISTER(0x40023800u)
#define RCC_PLLCFGR REGISTER(0x40023804u)
#define RCC_AHB2ENR REGISTER(0x40023834u)
#define RCC_CR_PLLON (1u << 24)
#define RCC_CR_PLLRDY (1u << 25)
#define RCC_PLLCFGR_RESERVED 0xF0BC8000u
#define RCC_PLLCFGR_48_MHZ_FROM_HSI (16u | 192u << 6 | 4u << 24) /* 16 MHz / M * N / Q */
#define RCC_AHB2ENR_RNGEN (1u << 6)

#define RNG_CR REGISTER(0x50060800u)
#define RNG_SR REGISTER(0x50060804u)
#define RNG_DR REGISTER(0x50060808u)
#define RNG_CR_RNGEN (1u << 2)
#define RNG_SR_DRDY (1u << 0)
#define RNG_SR_ERRORS (1u << 1 | 1u << 2 | 1u << 5 | 1u << 6) /* of the clock or the seed */

enum { MAX_POLLS = 10000 }; /* several milliseconds; the PLL locks in less than one */

static bool wait_for(const volatile uint32_t *status, uint32_t flag)
{
    for (int i = 0; i < MAX_POLLS; i++) {
        if (*status & flag) {
            return true;
        }
    }
    return false;
}

/* The generator needs the PLL's 48 MHz output. The core stays on the internal oscillator. */
static bool start(void)
{
    if (!(RCC_CR & RCC_CR_PLLON)) {
        RCC_PLLCFGR = (RCC_PLLCFGR & RCC_PLLCFGR_RESERVED) | RCC_PLLCFGR_48_MHZ_FROM_HSI;
        RCC_CR |= RCC_CR_PLLON;
    }
    if (!wait_for(&RCC_CR, RCC_CR_PLLRDY)) {
        return false;
    }
    RCC_AHB2ENR |= RCC_AHB2ENR_RNGEN;
    (void)RCC_AHB2ENR; /* wait: writes are ignored for two bus cycles after the clock starts */
    if (RNG_SR & RNG_SR_DRDY) {
        (void)RNG_DR; /* discard a word left from the last call, so that every word is new */
    }
    RNG_SR = 0; /* clearing the flags and restarting recovers from an earlier error */
    RNG_CR = RNG_CR_RNGEN;
    return true;
}

/* The error flags are checked after the read, so that an error just before it is seen too. */
static bool read_word(uint32_t *word)
{
    if (!wait_for(&RNG_SR, RNG_SR_DRDY)) {
        return false;
    }
    *word = RNG_DR;
    return !(RNG_SR & RNG_SR_ERRORS);
}

int random_fill(void *user, uint8_t *out, size_t size)
{
    uint32_t word = 0;
    (void)user;
    /* A stuck generator repeats itself, so each word is compared with the one before. The first
     * word has none before it, and is used only for that comparison. */
    bool ok = start() && read_word(&word);
    for (size_t i = 0; ok && i < size; i++) {
        if (i % 4 == 0) {
            const uint32_t previous = word;
            ok = read_word(&word) && word != previous;
        }
        out[i] = (uint8_t)(word >> 8 * (i % 4));
    }
    RNG_CR = 0;
    og_wipe(&word, sizeof word);
    if (!ok) {
        og_wipe(out, size);
    }
    return ok ? 0 : -1;
}
