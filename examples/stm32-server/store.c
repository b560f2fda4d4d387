/* A store that forgets everything at a reset. That is safe, since the account goes with the count
 * of attempts. Replace this file to keep them; ../README.md says what the replacement must do. */
#include "store.h"

enum store_status store_load(struct store *store)
{
    (void)store;
    return STORE_BLANK;
}

bool store_save(const struct store *store)
{
    (void)store;
    return true;
}
