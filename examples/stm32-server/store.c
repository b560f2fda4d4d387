/* A store that forgets everything at a reset. A reset gives an attacker no more guesses, because
 * the account is lost along with the count of attempts. To keep both, replace this file.
 * ../README.md says what the replacement must do. */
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
