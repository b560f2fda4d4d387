/* Linked with --wrap=cymric_draw, this lets a test give the server its "random" bytes. */
#include "cymric.h"

void board_read(uint8_t *data, size_t size);

bool __wrap_cymric_draw(cymric *generator, uint8_t *out, size_t size)
{
    (void)generator;
    board_read(out, size);
    return true;
}
