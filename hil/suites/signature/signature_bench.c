#include "signature_stream.h"

int bench_read(void *user, uint8_t *out, size_t size)
{
    return read_stream(user, out, size);
}
