/* An OPAQUE server with one account. It limits the number of password guesses, and after a login
 * takes commands through an encrypted channel. */
#ifndef SERVER_H
#define SERVER_H

#include <stdbool.h>

#include "messages.h"

/* Loads the keys, or makes them on first use. Without keys, every request is refused. */
void server_start(bool enrolling);

void server_handle(struct message *reply, const struct message *request);

/* The application defines this. It gets only commands from a client that has logged in, each once
 * and in order, and fills in the answer. The server keeps the letters R, U and Q for itself. */
void obey(struct message *answer, const struct message *command);

#endif
