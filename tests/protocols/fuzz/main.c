#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

const og_bytes password = BYTES("correct horse"), username = BYTES("ada");

static const target *chosen;

static void require(int condition, const char *complaint)
{
    if (!condition) {
        fprintf(stderr, "%s\n", complaint);
        abort();
    }
}

static int is_zero(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

int fill_with_pattern(void *user, uint8_t *out, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        out[i] = (uint8_t)(*(const char *)user + 7 * i);
    }
    return 0;
}

void expect_ok(int status)
{
    require(status == OG_OK, "the honest exchange failed");
}

void expect_sound(int status, const void *output, size_t size)
{
    require(status == OG_OK || status == OG_ERR_MESSAGE || status == OG_ERR_AUTH,
            "a message caused an undocumented status");
    require(status == OG_OK || is_zero(output, size), "a failure left output");
}

void expect_wiped(const void *state, size_t size)
{
    require(is_zero(state, size), "the state was not wiped");
}

void expect_only_genuine_accepted(int status, og_bytes message, const void *genuine, size_t size)
{
    if (message.size == size && memcmp(message.data, genuine, size) == 0) {
        require(status == OG_OK, "the genuine message was refused");
    } else {
        require(status != OG_OK, "a forgery was accepted");
    }
}

static const target *prepare(const char *name)
{
    if (strncmp(name, "opaque", 6) == 0) {
        return prepare_opaque();
    }
    return strncmp(name, "cpace", 5) == 0 ? prepare_cpace() : prepare_aucpace();
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    const char *name = getenv("FUZZ_TARGET"), *seed_path = getenv("FUZZ_GENUINE");

    (void)argc;
    (void)argv;
    require(name != NULL, "set FUZZ_TARGET");
    for (chosen = prepare(name); strcmp(chosen->name, name) != 0; chosen++) {
        require(chosen[1].name != NULL, "there is no such FUZZ_TARGET");
    }
    if (seed_path != NULL) {
        FILE *seed = fopen(seed_path, "wb");

        require(seed != NULL && fwrite(chosen->genuine.data, chosen->genuine.size, 1, seed) == 1 &&
                    fclose(seed) == 0,
                "cannot write FUZZ_GENUINE");
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const og_bytes message = {size > 0 ? data : NULL, size};

    chosen->run(message);
    return 0;
}
