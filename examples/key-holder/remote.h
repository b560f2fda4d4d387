/* The application's link to a key holder that runs as another process. */
#ifndef REMOTE_H
#define REMOTE_H

#include <sys/types.h>

#include "opaquegen/keyless.h"

typedef struct {
    og_key_holder holder; /* points back at this struct, so do not move it */
    int socket;
    pid_t process;
} remote;

/* Runs `command`, which ends with NULL, and asks it for its public key. Returns 0 on success. */
int remote_start(remote *link, char *const command[]);

/* Ends the holder. After this, its callbacks fail. */
void remote_stop(remote *link);

#endif
