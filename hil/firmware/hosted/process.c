/* The harness as a program on standard input and output. */
#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include "og_hil.h"
#include "og_hil_wire.h"

static uint64_t work[WIRE_HOSTED_MEMORY / 8];

static uint8_t read_byte(void *user)
{
    const int byte = getchar();

    (void)user;
    if (byte == EOF) {
        exit(0);
    }
    return (uint8_t)byte;
}

static void write_bytes(void *user, const uint8_t *data, size_t size)
{
    (void)user;
    fwrite(data, 1, size, stdout);
    if (data[size - 1] == WIRE_END) {
        fflush(stdout);
    }
}

int main(void)
{
    static const og_hil_port port = {.read = read_byte, .write = write_bytes};

#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
    og_hil_serve(&port, work, sizeof work);
    return 0;
}
