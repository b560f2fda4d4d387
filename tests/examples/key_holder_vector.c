/* Prints a keyless server's two answers to the inputs that vector.h defines. */
#include <stdio.h>
#include <string.h>

#include "remote.h"
#include "vector.h"

static int draw(void *user, uint8_t *out, size_t size)
{
    const uint8_t **next = user;

    memcpy(out, *next, size);
    *next += size;
    return 0;
}

int main(int argc, char **argv)
{
    const uint8_t *next = server_login_draws.data;
    const og_opaque_config config = {
        {draw, &next}, {NULL, NULL}, context, client_identity, server_identity,
    };
    og_opaque_server_state state;
    uint8_t response[OG_OPAQUE_RESPONSE_SIZE], ke2[OG_OPAQUE_KE2_SIZE];
    remote link;

    if (argc < 2 || remote_start(&link, &argv[1]) != 0) {
        return 1;
    }
    const int registered =
        og_keyless_server_register_start(response, request, credential_id, &link.holder);
    const int answered = og_keyless_server_login_start(&state, ke2, ke1, record, credential_id,
                                                       &link.holder, &config);
    remote_stop(&link);
    fwrite(response, sizeof response, 1, stdout);
    fwrite(ke2, sizeof ke2, 1, stdout);
    return registered != OG_OK || answered != OG_OK;
}
