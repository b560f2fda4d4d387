#include "keyless_adapters.h"

/* Each callback's `user` is an og_bytes: the holder's keys, a fixed answer, or nothing. */

static int give_fixed_answer(const og_bytes *held, uint8_t out[32])
{
    if (held->size == 0) {
        fill_bytes(out, 1, 32); /* a usable answer, so that ignoring the failure shows */
        return 1;
    }
    copy_bytes(out, held->data, 32);
    return 0;
}

static int ask_for_oprf_key(void *user, uint8_t out[32], og_bytes credential_id)
{
    const og_bytes *const held = user;

    if (held->size != sizeof(og_opaque_server_keys)) {
        return give_fixed_answer(held, out);
    }
    return og_keyless_holder_oprf_key(out, credential_id, (const void *)held->data);
}

static int ask_for_product(void *user, uint8_t out[32], const uint8_t element[32])
{
    const og_bytes *const held = user;

    if (held->size != sizeof(og_opaque_server_keys)) {
        return give_fixed_answer(held, out);
    }
    return og_keyless_holder_diffie_hellman(out, element, (const void *)held->data);
}

static og_bytes *take_held(call *c)
{
    const og_bytes field = take_bytes(c);
    og_bytes *const held = borrow(c, sizeof *held);

    if (held) {
        held->data = field.data;
        held->size = field.size;
    }
    return held;
}

og_oprf_key_callback take_oprf_key_callback(call *c)
{
    og_oprf_key_callback callback;

    callback.run = take_number(c) ? ask_for_oprf_key : NULL;
    callback.user = take_held(c);
    return callback;
}

og_diffie_hellman_callback take_diffie_hellman_callback(call *c)
{
    og_diffie_hellman_callback callback;

    callback.run = take_number(c) ? ask_for_product : NULL;
    callback.user = take_held(c);
    return callback;
}
