#include "channel_adapters.h"

#include "og_channel_state.h"
#include "wire.h"

/* As in hil/calls/parameters.py and in functions.py. */
enum { COUNTING_PERIOD = 251, CHECKSUM_FACTOR = 263 };

void channel_skip_adapter(og_channel *channel, const uint8_t sent[8], const uint8_t received[8])
{
    og_channel_directions *const directions = og_directions_of(channel);

    copy_bytes(directions->sending.nonce + OG_CHANNEL_COUNT_AT, sent, 8);
    copy_bytes(directions->receiving.nonce + OG_CHANNEL_COUNT_AT, received, 8);
}

static void report(uint8_t result[5], int status, const uint8_t *output, size_t size)
{
    uint32_t checksum = 0;

    for (size_t i = 0; i < size; i++) {
        checksum = checksum * CHECKSUM_FACTOR + output[i];
    }
    result[0] = (uint8_t)-status;
    store_word(result + 1, checksum);
}

void channel_relay_adapter(uint8_t sealed[5], uint8_t opened[5], const uint8_t session_key[64],
                           uint32_t role, uint32_t size, uint32_t damaged, uint8_t *room)
{
    og_bytes message, nothing;
    og_channel channel;
    uint8_t next = 0;
    int status;

    for (size_t i = 0; i < size + OG_CHANNEL_OVERHEAD; i++) {
        room[i] = next;
        next = next == COUNTING_PERIOD - 1 ? 0 : (uint8_t)(next + 1);
    }
    nothing.data = NULL;
    nothing.size = 0;
    message.data = room;
    message.size = size;
    og_channel_start(&channel, (int)role, session_key);
    status = og_channel_seal(&channel, room, message, nothing);
    message.size += OG_CHANNEL_OVERHEAD;
    report(sealed, status, room, message.size);

    if (damaged < message.size) {
        room[damaged] ^= 1;
    }
    og_channel_start(&channel, OG_CHANNEL_SERVER, session_key);
    status = og_channel_open(&channel, room, message, nothing);
    report(opened, status, room, size);
}

void derive_long_key_adapter(uint8_t derived[5], const uint8_t key[64], og_bytes label,
                             uint32_t size, uint8_t *room)
{
    fill_bytes(room, WIRE_FILL, size);
    report(derived, og_derive_key(room, size, key, label), room, size);
}
