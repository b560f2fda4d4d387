/* A store.c that outlasts a reset, in RAM past the example's own, where a test can break it. */
#include "store.h"

struct medium {
    uint32_t status, writable;
    struct store content;
};

#define MEDIUM ((struct medium *)0x2001C000u)

enum store_status store_load(struct store *store)
{
    *store = MEDIUM->content;
    return (enum store_status)MEDIUM->status;
}

bool store_save(const struct store *store)
{
    if (MEDIUM->writable) {
        MEDIUM->content = *store;
        MEDIUM->status = STORE_LOADED;
    }
    return MEDIUM->writable;
}
