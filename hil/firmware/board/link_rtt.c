/* link.h over SEGGER's Real-Time Transfer (RTT): one ring buffer in RAM for each direction, which
 * the host reads and writes through the debug probe. */
#include "link.h"
#include "startup.h"

enum { RING_SIZE = 1024, MODE_BLOCK_WHEN_FULL = 2 };

/* A ring is empty when read == write. Only the sender changes `write`, and only the receiver
 * changes `read`. Each does so after it has accessed the data, so no lock is needed. */
typedef struct {
    const char *name;
    volatile uint8_t *data;
    uint32_t size;
    uint32_t write;
    uint32_t read;
    uint32_t flags;
} ring;

/* The control block. Debug tools find it by this symbol, or by searching RAM for its id. */
volatile struct {
    char id[16];
    uint32_t up_count;
    uint32_t down_count;
    ring up; /* to the host */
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
    /* The id is written last, so that the host cannot find a block that is only half set up. */
    for (unsigned i = 0; i < sizeof id; i++) {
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
