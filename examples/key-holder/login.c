/* Registers a password and logs in, with a server whose keys are in another program.
 *
 *     login HOLDER [KEY_FILE]
 *
 * It plays the client too, and skips key stretching to stay short. */
#include <stdio.h>
#include <stdlib.h>

#include "remote.h"

#define BYTES(array) ((og_bytes){(array), sizeof(array)})

static const uint8_t user[5] = "alice", password[13] = "correct horse";

static int system_random(void *source, uint8_t *out, size_t size)
{
    return fread(out, 1, size, source) == size ? 0 : -1;
}

static int register_user(uint8_t record[OG_OPAQUE_RECORD_SIZE], const og_key_holder *holder,
                         const og_opaque_config *config)
{
    og_opaque_client_state client;
    og_opaque_register_result result;
    uint8_t request[OG_OPAQUE_REQUEST_SIZE], response[OG_OPAQUE_RESPONSE_SIZE];
    int status = og_opaque_client_register_start(&client, request, BYTES(password), config);

    if (status == OG_OK) {
        status = og_keyless_server_register_start(response, BYTES(request), BYTES(user), holder);
    }
    if (status == OG_OK) {
        status = og_opaque_client_register_finish(&client, record, &result, BYTES(response),
                                                  BYTES(password), config);
    }
    og_wipe(&client, sizeof client);
    og_wipe(&result, sizeof result);
    return status;
}

static int log_in(og_bytes record, const og_key_holder *holder, const og_opaque_config *config)
{
    og_opaque_client_state client;
    og_opaque_server_state server;
    og_opaque_login_result result;
    uint8_t ke1[OG_OPAQUE_KE1_SIZE], ke2[OG_OPAQUE_KE2_SIZE], ke3[OG_OPAQUE_KE3_SIZE];
    uint8_t session_key[OG_OPAQUE_KEY_SIZE];
    int status = og_opaque_client_login_start(&client, ke1, BYTES(password), config);

    if (status == OG_OK) {
        status = og_keyless_server_login_start(&server, ke2, BYTES(ke1), record, BYTES(user),
                                               holder, config);
    }
    if (status == OG_OK) {
        status = og_opaque_client_login_finish(&client, ke3, &result, BYTES(ke2), BYTES(password),
                                               config);
    }
    if (status == OG_OK) {
        status = og_opaque_server_login_finish(&server, session_key, BYTES(ke3));
    }
    og_wipe(&client, sizeof client);
    og_wipe(&server, sizeof server);
    og_wipe(&result, sizeof result);
    og_wipe(session_key, sizeof session_key);
    return status;
}

static int report(const char *what, int status)
{
    printf("%s: %s (status %d)\n", what, status == OG_OK ? "done" : "refused", status);
    return status;
}

int main(int argc, char **argv)
{
    uint8_t record[OG_OPAQUE_RECORD_SIZE];
    remote link;

    if (argc < 2) {
        fprintf(stderr, "usage: login HOLDER [KEY_FILE]\n");
        return EXIT_FAILURE;
    }
    FILE *source = fopen("/dev/urandom", "rb");
    if (source == NULL || remote_start(&link, &argv[1]) != 0) {
        fprintf(stderr, "login: cannot start without /dev/urandom and a holder that answers\n");
        return EXIT_FAILURE;
    }
    setvbuf(source, NULL, _IONBF, 0); /* a buffer would keep copies of the secrets drawn */
    const og_opaque_config config = {
        .random = {system_random, source},
        .stretch = {og_stretch_identity, NULL},
    };

    int status = report("Registration", register_user(record, &link.holder, &config));
    if (status == OG_OK) {
        status = report("Login", log_in(BYTES(record), &link.holder, &config));
    }
    remote_stop(&link);
    if (status == OG_OK) {
        report("Login once the holder is gone", log_in(BYTES(record), &link.holder, &config));
    }
    fclose(source);
    return status == OG_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
