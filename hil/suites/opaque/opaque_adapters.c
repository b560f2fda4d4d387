#include "opaque_adapters.h"

#include "wire.h"
#ifdef TREE_HAS_ARGON2ID
#include "argon2id_adapters.h"
#endif

enum { STRETCH_NONE, STRETCH_IDENTITY, STRETCH_FAILING, STRETCH_ARGON2ID };

static int failing_stretch(void *user, uint8_t out[64], const uint8_t in[64])
{
    (void)user;
    copy_bytes(out, in, 64); /* a usable result, so that ignoring the failure shows */
    return 1;
}

og_stretch take_stretch(call *c)
{
    og_stretch stretch;

    stretch.run = NULL;
    stretch.user = NULL;
    switch (take_number(c)) {
    case STRETCH_IDENTITY:
        stretch.run = og_stretch_identity;
        break;
    case STRETCH_FAILING:
        stretch.run = failing_stretch;
        break;
#ifdef TREE_HAS_ARGON2ID
    case STRETCH_ARGON2ID:
        stretch.run = og_argon2id_stretch;
        stretch.user = take_argon2id_costs(c);
        break;
#endif
    }
    return stretch;
}
