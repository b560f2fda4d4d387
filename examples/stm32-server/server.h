/* An OPAQUE server with one account, which limits guesses. */
#ifndef SERVER_H
#define SERVER_H

#include <stdbool.h>

#include "lines.h"

/* Loads the keys, or makes them on first use. Unless it returns true, nothing may be served. */
bool server_start(bool enrolling);

void server_handle(const struct request *request);

/* The application's: called when a client has proved its password. The key is wiped afterwards. */
void session_begins(const uint8_t session_key[OG_OPAQUE_KEY_SIZE]);

#endif
