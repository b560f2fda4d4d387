/* Real-Time Transfer: two rings in RAM, which the debug probe fills and drains. */
#include "link.h"
#include "stm32f4.h"

enum { RING_SIZE = 1024, MODE_BLOCK_WHEN_FULL = 2 };

/* Empty when read == write. Each side moves only its own offset, after the data. */
typedef struct {
    const char *name;
    volatile uint8_t *data;
    uint32_t size;
    uint32_t write;
    uint32_t read;
    uint32_t flags;
} ring;

/* Debug tools know this block by its symbol, or search RAM for its id. */
volatile struct {
    char id[16];
    uint32_t up_count;
    uint32_t down_count;
    ring up; /* to the runner */
    ring down;
} _SEGGER_RTT;

static uint8_t up_data[RING_SIZE], down_data[RING_SIZE];

static void ring_init(volatile ring *r, uint8_t *data)
{
    r->name = "opaquegen";
    r->data = data;
    r->size = RING_SIZE;
    r->flags = MODE_BLOCK_WHEN_FULL;
}

void link_init(void)
{
    static const char id[] = "SEGGER RTT";

    _SEGGER_RTT.up_count = 1;
    _SEGGER_RTT.down_count = 1;
    ring_init(&_SEGGER_RTT.up, up_data);
    ring_init(&_SEGGER_RTT.down, down_data);
    for (unsigned i = 0; i < sizeof id; i++) { /* last, so that no half-made block is found */
        _SEGGER_RTT.id[i] = id[i];
    }
}

uint8_t link_get(void)
{
    volatile ring *const down = &_SEGGER_RTT.down;
    const uint32_t at = down->read;

    while (down->write == at) {
        spin();
    }
    const uint8_t byte = down->data[at];
    down->read = (at + 1) % RING_SIZE;
    return byte;
}

void link_put(uint8_t byte)
{
    volatile ring *const up = &_SEGGER_RTT.up;
    const uint32_t at = up->write, next = (at + 1) % RING_SIZE;

    while (up->read == next) {
        spin();
    }
    up->data[at] = byte;
    up->write = next;
}

void link_flush(void)
{
    volatile ring *const up = &_SEGGER_RTT.up;
    const uint32_t end = up->write;

    while (up->read != end) {
        spin();
    }
}
