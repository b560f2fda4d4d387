/* Adapters for what single calls cannot reach: high counts, and outputs too long to send back. */
#ifndef CHANNEL_ADAPTERS_H
#define CHANNEL_ADAPTERS_H

#include "call.h"
#include "opaquegen/channel.h"

/* Sets how many messages went each way before, as little-endian numbers. */
void channel_skip_adapter(og_channel *channel, const uint8_t sent[8], const uint8_t received[8]);

/* Each of these reports a call in five bytes: its status negated, and a checksum of its output. */

/* An end with this role seals `size` counting bytes in place, and a server opens them in place.
 * Between the two, the byte at `damaged` is changed, if the sealed message has one. */
void channel_relay_adapter(uint8_t sealed[5], uint8_t opened[5], const uint8_t session_key[64],
                           uint32_t role, uint32_t size, uint32_t damaged, uint8_t *room);

void derive_long_key_adapter(uint8_t derived[5], const uint8_t key[64], og_bytes label,
                             uint32_t size, uint8_t *room);

#endif
