/* Requests and replies, carried whole and intact over a link that loses and damages packets.
 * ../README.md gives the format. */
#ifndef MESSAGES_H
#define MESSAGES_H

#include "opaquegen/opaque.h"

struct message {
    uint8_t kind; /* a request's letter; in a reply, '+' before data or '-' before a reason */
    size_t size;
    uint8_t data[OG_OPAQUE_KE2_SIZE]; /* KE2 is the longest message */
};

/* Waits for a new request. If the client repeats the last one, its reply is sent again from here,
 * so that a retry never costs a second attempt or runs a command twice. */
void receive_request(struct message *request);

/* Call this once for each request. */
void send_reply(const struct message *reply);

/* These two fill in a reply. */
void accept_with(struct message *reply, const uint8_t *data, size_t size);
void refuse(struct message *reply, const char *reason);

#endif
