/* Registers a password and logs in with it, playing both sides and printing every message.
 *
 *     walkthrough [PASSWORD [PASSWORD_TYPED_AT_LOGIN]]
 *
 * It prints keys so that you can see them agree. A real program never does. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opaquegen/argon2id.h"
#include "opaquegen/opaque.h"

#define BYTES(array) ((og_bytes){(array), sizeof(array)})

enum { STRETCH_KIB = 19456, STRETCH_PASSES = 2, BYTES_PER_ROW = 32 };

/* Everything that the server has to store. */
struct server {
    og_opaque_server_keys keys;
    uint8_t record[OG_OPAQUE_RECORD_SIZE];
};

static og_bytes text(const char *string)
{
    return (og_bytes){(const uint8_t *)string, strlen(string)};
}

static int system_random(void *source, uint8_t *out, size_t size)
{
    return fread(out, 1, size, source) == size ? 0 : -1;
}

static void show(const char *what, const uint8_t *data, size_t size)
{
    printf("%s (%zu bytes)", what, size);
    for (size_t i = 0; i < size; i++) {
        printf("%s%02x", i % BYTES_PER_ROW == 0 ? "\n    " : "", data[i]);
    }
    printf("\n");
}

/* Exits if a step failed. Nothing needs wiping: a failed step zeroes its state and its outputs. */
static void require(int status, const char *step)
{
    if (status != OG_OK) {
        const char *reason = status == OG_ERR_AUTH ? ": wrong password, or the wrong peer" : "";
        printf("%s failed with status %d%s\n", step, status, reason);
        exit(EXIT_FAILURE);
    }
}

static void register_user(struct server *server, og_bytes user, og_bytes password,
                          const og_opaque_config *config)
{
    og_opaque_client_state client;
    og_opaque_register_result result;
    uint8_t request[OG_OPAQUE_REQUEST_SIZE], response[OG_OPAQUE_RESPONSE_SIZE];
    uint8_t upload[OG_OPAQUE_RECORD_SIZE];

    printf("Registration, which needs an authenticated and confidential channel\n\n");
    require(og_opaque_client_register_start(&client, request, password, config),
            "The client's start");
    show("client -> server: request, the blinded password", request, sizeof request);

    require(og_opaque_server_register_start(response, BYTES(request), user, &server->keys),
            "The server's start");
    show("server -> client: response, with the server's public key", response, sizeof response);

    require(og_opaque_client_register_finish(&client, upload, &result, BYTES(response), password,
                                             config),
            "The client's finish");
    show("client -> server: record", upload, sizeof upload);

    require(og_opaque_server_register_finish(BYTES(upload)), "The server's finish");
    memcpy(server->record, upload, sizeof upload);
    show("client: export key", result.export_key, sizeof result.export_key);
    og_wipe(upload, sizeof upload);
    og_wipe(&result, sizeof result);
}

static void log_in(const struct server *server, og_bytes user, og_bytes password,
                   const og_opaque_config *config)
{
    og_opaque_client_state client_state;
    og_opaque_server_state server_state;
    og_opaque_login_result result;
    uint8_t ke1[OG_OPAQUE_KE1_SIZE], ke2[OG_OPAQUE_KE2_SIZE], ke3[OG_OPAQUE_KE3_SIZE];
    uint8_t server_key[OG_OPAQUE_KEY_SIZE];

    printf("\nLogin, over any channel\n\n");
    require(og_opaque_client_login_start(&client_state, ke1, password, config),
            "The client's start");
    show("client -> server: KE1", ke1, sizeof ke1);

    require(og_opaque_server_login_start(&server_state, ke2, BYTES(ke1), BYTES(server->record),
                                         user, &server->keys, config),
            "The server's start");
    show("server -> client: KE2", ke2, sizeof ke2);

    require(og_opaque_client_login_finish(&client_state, ke3, &result, BYTES(ke2), password,
                                          config),
            "The client's finish");
    show("client -> server: KE3", ke3, sizeof ke3);

    require(og_opaque_server_login_finish(&server_state, server_key, BYTES(ke3)),
            "The server's finish");
    show("client: export key", result.export_key, sizeof result.export_key);
    show("client: session key", result.session_key, sizeof result.session_key);
    show("server: session key", server_key, sizeof server_key);
    og_wipe(&result, sizeof result);
    og_wipe(server_key, sizeof server_key);
}

int main(int argc, char **argv)
{
    static og_argon2id_block work[STRETCH_KIB];
    const char *password = argc > 1 ? argv[1] : "correct horse battery staple";
    const char *typed = argc > 2 ? argv[2] : password;
    struct server server;

    FILE *source = fopen("/dev/urandom", "rb");
    if (source == NULL) {
        perror("/dev/urandom");
        return EXIT_FAILURE;
    }
    setvbuf(source, NULL, _IONBF, 0); /* a buffer would keep copies of the secrets drawn */

    og_argon2id_config costs = {
        .memory_kib = STRETCH_KIB,
        .passes = STRETCH_PASSES,
        .lanes = 1,
        .work = work,
        .work_size = sizeof work,
    };
    const og_opaque_config config = {
        .random = {system_random, source},
        .stretch = {og_argon2id_stretch, &costs},
        .context = text("opaquegen walkthrough"),
    };

    require(og_opaque_server_keygen(&server.keys, &config), "Making the server's keys");
    register_user(&server, text("alice"), text(password), &config);
    log_in(&server, text("alice"), text(typed), &config);
    og_wipe(&server, sizeof server);
    fclose(source);
    return EXIT_SUCCESS;
}
