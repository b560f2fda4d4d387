/* The encrypted channel that follows a login. A command and its answer are messages themselves:
 * their kind and data are sealed together, and travel as the data of an outer message. */
#ifndef SESSION_H
#define SESSION_H

#include <stdbool.h>

#include "messages.h"
#include "opaquegen/channel.h"

enum { MAX_ANSWER_SIZE = OG_OPAQUE_KE2_SIZE - 1 - OG_CHANNEL_OVERHEAD };

void session_start(const uint8_t session_key[OG_OPAQUE_KEY_SIZE]);
void session_end(void);

/* Returns false unless the request holds the next command of the client that logged in. Such a
 * refusal leaves the session as it was. */
bool session_open(struct message *command, const struct message *request);

/* Ends the session if the answer cannot be sealed, as when it has over MAX_ANSWER_SIZE bytes. */
void session_seal(struct message *reply, const struct message *answer);

#endif
