/* The server as a shared library, for ctypes. */
#include "server.h"
#include "wire.h"

static uint64_t memory[WIRE_HOSTED_MEMORY / 8];
static uint8_t *output, *output_end;

size_t serve(const uint8_t *in, size_t size, uint8_t *out, size_t capacity);

static void put(uint8_t byte)
{
    if (output < output_end) {
        *output++ = byte;
    }
}

/* Takes whole frames, and returns how many bytes of answer it wrote to out. */
size_t serve(const uint8_t *in, size_t size, uint8_t *out, size_t capacity)
{
    const int started = output != NULL;

    output = out;
    output_end = out + capacity;
    if (!started) {
        server_start((uint8_t *)memory, sizeof memory, put);
    }
    for (size_t i = 0; i < size; i++) {
        server_receive(in[i]);
    }
    return (size_t)(output - out);
}
