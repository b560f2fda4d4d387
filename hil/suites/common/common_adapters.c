#include "common_adapters.h"

enum { COUNTING_PERIOD = 251 }; /* as in hil/calls/parameters.py */

og_bytes take_string(call *c)
{
    og_bytes string = take_bytes(c);
    const uint32_t size = take_number(c);
    uint8_t *const room = size > 0 && size < SIZE_MAX - 3 ? borrow(c, size + c->shift) : NULL;

    if (room) {
        uint8_t next = 0;

        for (uint32_t i = 0; i < size; i++) {
            room[c->shift + i] = next;
            next = next == COUNTING_PERIOD - 1 ? 0 : (uint8_t)(next + 1);
        }
        string.data = room + c->shift;
        string.size = size;
    }
    return string;
}

static int fail_once(void *user, uint8_t *out, size_t size)
{
    uint32_t *const draws_to_failure = user;

    fill_bytes(out, 1, size); /* usable bytes, so that ignoring the failure shows */
    return --*draws_to_failure == 0 ? -1 : 0;
}

og_random take_random_source(call *c)
{
    og_random random = take_random(c);
    const uint32_t failing_draw = take_number(c);
    uint32_t *const draws_to_failure = failing_draw ? borrow(c, sizeof(uint32_t)) : NULL;

    if (draws_to_failure) {
        *draws_to_failure = failing_draw;
        random.fill = fail_once;
        random.user = draws_to_failure;
    }
    return random;
}

void give_state(call *c, const void *state, size_t size, uint8_t fence)
{
    give_bytes(c, state, size);
    if (!c->refused) {
        c->reply.data[c->reply.used - 1] ^= (uint8_t)(fence ^ STATE_FENCE);
    }
}
