/* The key holder: the only program that sees the server's keys.
 *
 *     holder [KEY_FILE]
 *
 * It answers the questions of wire.h from its standard input until that ends. Without a file of
 * 128 bytes of keys it makes new ones, which last until it exits. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opaquegen/keyless.h"
#include "wire.h"

static int read_file(void *path, uint8_t *out, size_t size)
{
    FILE *file = fopen(path, "rb");
    size_t count = 0;

    if (file != NULL) {
        setvbuf(file, NULL, _IONBF, 0); /* a buffer would keep a copy of the secrets */
        count = fread(out, 1, size, file);
        fclose(file);
    }
    return count == size ? 0 : -1;
}

static int answer(uint8_t out[32], int kind, og_bytes data, const og_opaque_server_keys *keys)
{
    if (kind == ASK_PUBLIC_KEY) {
        memcpy(out, keys->public_key, sizeof keys->public_key);
        return OG_OK;
    }
    if (kind == ASK_OPRF_KEY) {
        return og_keyless_holder_oprf_key(out, data, keys);
    }
    if (kind == ASK_PRODUCT && data.size == 32) {
        return og_keyless_holder_diffie_hellman(out, data.data, keys);
    }
    return OG_ERR_MESSAGE;
}

static void serve(const og_opaque_server_keys *keys)
{
    static uint8_t data[LONGEST_QUESTION];
    uint8_t header[QUESTION_HEADER_SIZE];

    setvbuf(stdout, NULL, _IONBF, 0);
    while (fread(header, sizeof header, 1, stdin) == 1) {
        const size_t size = (size_t)header[1] << 8 | header[2];
        uint8_t reply[ANSWER_SIZE] = {0};

        if (fread(data, 1, size, stdin) != size) {
            return;
        }
        reply[0] = answer(&reply[1], header[0], (og_bytes){data, size}, keys) != OG_OK;
        fwrite(reply, sizeof reply, 1, stdout);
        og_wipe(reply, sizeof reply);
    }
}

int main(int argc, char **argv)
{
    const og_opaque_config config = {.random = {read_file, "/dev/urandom"}};
    og_opaque_server_keys keys;
    const int status = argc > 1 ? read_file(argv[1], (uint8_t *)&keys, sizeof keys)
                                : og_opaque_server_keygen(&keys, &config);

    if (status == 0) {
        serve(&keys);
    } else {
        fprintf(stderr, "holder: cannot get keys from %s\n", argc > 1 ? argv[1] : "/dev/urandom");
    }
    og_wipe(&keys, sizeof keys);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
