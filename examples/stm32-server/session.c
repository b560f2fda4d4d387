#include "session.h"

#include <string.h>

static const og_bytes NO_HEADER = {NULL, 0};

static og_channel channel; /* while it is all zeros, it opens and seals nothing */

void session_start(const uint8_t session_key[OG_OPAQUE_KEY_SIZE])
{
    (void)og_channel_start(&channel, OG_CHANNEL_SERVER, session_key);
}

void session_end(void)
{
    og_wipe(&channel, sizeof channel);
}

bool session_open(struct message *command, const struct message *request)
{
    const og_bytes sealed = {request->data, request->size};
    if (sealed.size <= OG_CHANNEL_OVERHEAD ||
        og_channel_open(&channel, command->data, sealed, NO_HEADER) != OG_OK) {
        return false;
    }
    command->kind = command->data[0];
    command->size = sealed.size - OG_CHANNEL_OVERHEAD - 1;
    memmove(command->data, command->data + 1, command->size);
    return true;
}

void session_seal(struct message *reply, const struct message *answer)
{
    if (answer->size <= MAX_ANSWER_SIZE) {
        const og_bytes plaintext = {reply->data, 1 + answer->size};
        reply->data[0] = answer->kind;
        memcpy(reply->data + 1, answer->data, answer->size);
        if (og_channel_seal(&channel, reply->data, plaintext, NO_HEADER) == OG_OK) {
            reply->kind = '+';
            reply->size = plaintext.size + OG_CHANNEL_OVERHEAD;
            return;
        }
    }
    session_end();
    refuse(reply, "not logged in");
}
