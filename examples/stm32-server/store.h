/* What the device remembers. All of it is secret. */
#ifndef STORE_H
#define STORE_H

#include <stdbool.h>

#include "opaquegen/opaque.h"

enum { NAME_SIZE = 32 }; /* shorter names are padded with zeros */

struct account {
    uint8_t name[NAME_SIZE];
    uint8_t record[OG_OPAQUE_RECORD_SIZE];
};

struct store {
    og_opaque_server_keys keys;
    uint8_t fake_record[OG_OPAQUE_RECORD_SIZE];
    struct account account;
    uint32_t attempts; /* logins begun since the last one that succeeded */
};

enum store_status { STORE_LOADED, STORE_BLANK, STORE_DAMAGED };

enum store_status store_load(struct store *store);

/* These three return true only once the change would survive a loss of power. If the power fails
 * before that, the next store_load gives the whole store as it was before the change, or after. */
bool store_save(const struct store *store);
bool store_count_attempt(struct store *store);
bool store_clear_attempts(struct store *store);

#endif
