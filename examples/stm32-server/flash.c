/* A driver for sectors 1 and 2 of the STM32F4's flash, which memory.ld keeps free of code. It
 * writes 32 bits at a time, which needs a supply of at least 2.7 V. The core stalls while the flash
 * is busy, and an erase takes hundreds of milliseconds, so allow for that in a watchdog. */
#include "flash.h"

#include "cortex_m.h"

#define FLASH_ACR REGISTER(0x40023C00u)
#define FLASH_KEYR REGISTER(0x40023C04u)
#define FLASH_SR REGISTER(0x40023C0Cu)
#define FLASH_CR REGISTER(0x40023C10u)
#define FLASH_KEY1 0x45670123u
#define FLASH_KEY2 0xCDEF89ABu
#define FLASH_ACR_DCEN (1u << 10)
#define FLASH_ACR_DCRST (1u << 12)
#define FLASH_SR_ERRORS (1u << 1 | 1u << 4 | 1u << 5 | 1u << 6 | 1u << 7)
#define FLASH_SR_BSY (1u << 16)
#define FLASH_CR_PG (1u << 0)
#define FLASH_CR_SER (1u << 1)
#define FLASH_CR_SNB(number) ((uint32_t)(number) << 3)
#define FLASH_CR_PSIZE_32 (2u << 8)
#define FLASH_CR_STRT (1u << 16)
#define FLASH_CR_LOCK (1u << 31)

enum { FIRST_SECTOR = 1 };

static volatile uint32_t *words_of(int sector)
{
    return (volatile uint32_t *)0x08000000u + (FIRST_SECTOR + sector) * SECTOR_WORDS;
}

static void wait_until_idle(void)
{
    while (FLASH_SR & FLASH_SR_BSY) {
    }
}

static void begin(uint32_t operation)
{
    wait_until_idle();
    if (FLASH_CR & FLASH_CR_LOCK) {
        FLASH_KEYR = FLASH_KEY1;
        FLASH_KEYR = FLASH_KEY2;
    }
    FLASH_SR = FLASH_SR_ERRORS; /* writing ones clears them */
    FLASH_CR = FLASH_CR_PSIZE_32 | operation;
}

/* If the application has turned the data cache on, it may still hold the old content. */
static void empty_data_cache(void)
{
    const uint32_t settings = FLASH_ACR, cache_off = settings & ~FLASH_ACR_DCEN;
    FLASH_ACR = cache_off;
    FLASH_ACR = cache_off | FLASH_ACR_DCRST;
    FLASH_ACR = cache_off;
    FLASH_ACR = settings;
}

static bool finish(void)
{
    synchronise();
    wait_until_idle();
    FLASH_CR = FLASH_CR_LOCK;
    empty_data_cache();
    return !(FLASH_SR & FLASH_SR_ERRORS);
}

const volatile uint32_t *flash_words(int sector)
{
    return words_of(sector);
}

bool flash_erase(int sector)
{
    begin(FLASH_CR_SER | FLASH_CR_SNB(FIRST_SECTOR + sector));
    FLASH_CR |= FLASH_CR_STRT;
    return finish();
}

bool flash_write(int sector, size_t index, uint32_t word)
{
    begin(FLASH_CR_PG);
    words_of(sector)[index] = word;
    return finish();
}
