/* A board for the example server on a PC, with a strict model of flash, whose power can be cut.
 *
 *   server FLASH_FILE BUTTON CUT TEAR
 *
 * The serial line is standard input and output. The power fails in write or erase number CUT,
 * counting from 1, and the program then exits with POWER_CUT. TEAR says how far that operation got.
 * The random bytes are the same in every run, so that a test can replay a recorded client. */
#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "flash.h"
#include "hardware.h"
#include "usart.h"

enum { POWER_CUT = 3 };

static uint32_t (*sectors)[SECTOR_WORDS];
static int button, operations_left;
static const char *tear;

int firmware_main(void);

#undef main
int main(int count, char **arguments)
{
    assert(count == 5);
    const int file = open(arguments[1], O_RDWR);
    sectors = mmap(NULL, 2 * sizeof *sectors, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    assert(sectors != MAP_FAILED);
    button = atoi(arguments[2]);
    operations_left = atoi(arguments[3]);
    tear = arguments[4];
    srand((unsigned)operations_left);
    return firmware_main();
}

static bool tear_is(const char *name)
{
    return strcmp(tear, name) == 0;
}

/* The bits of one word that an interrupted operation has reached. */
static uint32_t bits_reached(size_t index)
{
    if (tear_is("some-bits")) {
        return (uint32_t)rand() << 16 ^ (uint32_t)rand();
    }
    if (tear_is("only-the-log")) { /* the worst erase: the snapshot outlives its count */
        return index >= 160 ? ~0u : 0;
    }
    assert(tear_is("nothing"));
    return 0;
}

const volatile uint32_t *flash_words(int sector)
{
    assert(sector == 0 || sector == 1);
    return sectors[sector];
}

bool flash_erase(int sector)
{
    const bool cut = --operations_left == 0;
    assert(sector == 0 || sector == 1);
    for (size_t i = 0; i < SECTOR_WORDS; i++) {
        sectors[sector][i] |= cut ? bits_reached(i) : ~0u;
    }
    if (cut) {
        exit(POWER_CUT);
    }
    return true;
}

bool flash_write(int sector, size_t index, uint32_t word)
{
    assert(index < SECTOR_WORDS && flash_words(sector)[index] == ERASED_WORD);
    if (--operations_left == 0) {
        sectors[sector][index] = word | ~bits_reached(index);
        exit(POWER_CUT);
    }
    sectors[sector][index] = word;
    return true;
}

int random_fill(void *user, uint8_t *out, size_t size)
{
    static uint32_t state;
    (void)user;
    for (size_t i = 0; i < size; i++) {
        state = state * 1664525u + 1013904223u;
        out[i] = (uint8_t)(state >> 24);
    }
    return 0;
}

bool enrolment_button_is_held(void)
{
    return button;
}

void light_set(bool on)
{
    (void)on;
}

void usart_init(void)
{
}

uint8_t usart_get(void)
{
    fflush(stdout);
    const int byte = getchar();
    if (byte == EOF) {
        exit(0);
    }
    return (uint8_t)byte;
}

void usart_put(uint8_t byte)
{
    putchar(byte);
}
