/* The server as a program on standard input and output. */
#include <stdio.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include "server.h"
#include "wire.h"

static uint64_t memory[WIRE_HOSTED_MEMORY / 8];

static void put(uint8_t byte)
{
    putchar(byte);
}

int main(void)
{
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
    server_start((uint8_t *)memory, sizeof memory, put);
    for (int byte = getchar(); byte != EOF; byte = getchar()) {
        server_receive((uint8_t)byte);
        if (byte == WIRE_END) {
            fflush(stdout);
        }
    }
    return 0;
}
