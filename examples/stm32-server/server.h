/* An OPAQUE server with one account, which limits the number of password guesses. */
#ifndef SERVER_H
#define SERVER_H

#include <stdbool.h>

#include "lines.h"

/* Loads the keys, or makes them on first use. If it returns false, do not call server_handle. */
bool server_start(bool enrolling);

void server_handle(const struct request *request);

/* The application defines this. The server calls it when a client has logged in, and wipes the
 * key when it returns. */
void session_begins(const uint8_t session_key[OG_OPAQUE_KEY_SIZE]);

#endif
