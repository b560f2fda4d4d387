/* The server as a program on standard input and output. */
#include <stdio.h>

#include "server.h"
#include "wire.h"

static uint64_t memory[WIRE_HOSTED_MEMORY / 8];

static void put(uint8_t byte)
{
    putchar(byte);
}

int main(void)
{
    server_start((uint8_t *)memory, sizeof memory, put);
    for (int byte = getchar(); byte != EOF; byte = getchar()) {
        server_receive((uint8_t)byte);
        if (byte == WIRE_END) {
            fflush(stdout);
        }
    }
    return 0;
}
