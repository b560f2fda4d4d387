/* Serves calls on standard input and output, with their secret bytes marked as undefined. Valgrind
 * then reports any branch or address that depends on a secret.
 *
 * A request and a reply are each a size, that many bytes, and as many mask bytes. A mask has a one
 * for each bit that is secret. With an argument, the program adds a leak of its own. */
#include <stdio.h>
#include <valgrind/memcheck.h>

#include "og_hil_call.h"
#include "og_hil_wire.h"

enum { CAPACITY = 1 << 22, FIRST_OUTPUT_BYTE = 16, BROKEN = 3 };

static uint64_t request[CAPACITY / 8];
static const og_hil_port no_counter;
static uint8_t mask[CAPACITY];

static uint32_t made_public(uint32_t value)
{
    (void)VALGRIND_MAKE_MEM_DEFINED(&value, sizeof value);
    return value;
}

/* The library calls these where it makes a value public on purpose. */
uint32_t __wrap_og_declassify(uint32_t verdict)
{
    return made_public(verdict & 1);
}

uint32_t __wrap_og_declassify_block_choice(uint32_t word)
{
    return made_public(word);
}

uint32_t __wrap_og_declassify_public_seed(uint32_t word)
{
    return made_public(word);
}

int main(int argc, char **argv)
{
    uint32_t size;

    (void)argv;
    while (fread(&size, sizeof size, 1, stdin) == 1) {
        if (size > CAPACITY || !fread(request, size, 1, stdin) || !fread(mask, size, 1, stdin) ||
            VALGRIND_SET_VBITS(request, mask, size) != 1) {
            return BROKEN;
        }
        uint8_t *const reply = (uint8_t *)request + size;
        size_t reply_size;

        run_call(&no_counter, (uint8_t *)request, size, CAPACITY, &reply_size);
        size = (uint32_t)reply_size;
        if (argc > 1 && reply[FIRST_OUTPUT_BYTE] & 1) {
            fputs("odd\n", stderr);
        }
        (void)VALGRIND_GET_VBITS(reply, mask, size);
        (void)VALGRIND_MAKE_MEM_DEFINED(reply, size);
        fwrite(&size, sizeof size, 1, stdout);
        fwrite(reply, 1, size, stdout);
        fwrite(mask, 1, size, stdout);
        fflush(stdout);
    }
    return 0;
}
