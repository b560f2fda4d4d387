#include "argon2id_adapters.h"

#include "wire.h"

void borrow_work_area(call *c, og_argon2id_config *config)
{
    const int is_too_large = config->memory_kib > WIRE_HOSTED_MEMORY / sizeof *config->work;

    config->work_size = is_too_large ? SIZE_MAX : config->memory_kib * sizeof *config->work;
    config->work = borrow(c, config->work_size);
}

og_argon2id_config *take_argon2id_costs(call *c)
{
    og_argon2id_config *const config = borrow(c, sizeof *config);

    if (config) {
        fill_bytes(config, 0, sizeof *config);
        config->memory_kib = take_number(c);
        config->passes = take_number(c);
        config->lanes = take_number(c);
        borrow_work_area(c, config);
    }
    return config;
}

enum { FLAW_NONE, FLAW_NO_WORK_AREA, FLAW_WORK_AREA_A_BYTE_SHORT, FLAW_NO_CONFIG };

static void count_call(void *user)
{
    ++*(uint32_t *)user;
}

int argon2id_observed_adapter(void *seen, uint32_t size, uint8_t *out, uint32_t flaw,
                              og_argon2id_config *config)
{
    static const uint8_t zeros[8] = {0};
    static const og_bytes password = {NULL, 0}, salt = {zeros, sizeof zeros};
    uint8_t *const work = (uint8_t *)config->work;
    const size_t work_size = config->work_size;
    uint32_t checksum = 0, progress_calls = 0, bytes_wiped = 0;

    fill_bytes(out, WIRE_FILL, size);
    fill_bytes(work, WIRE_FILL, work_size);
    config->progress = count_call;
    config->user = &progress_calls;
    config->work = flaw == FLAW_NO_WORK_AREA ? NULL : config->work;
    config->work_size -= flaw == FLAW_WORK_AREA_A_BYTE_SHORT;

    const int status =
        og_argon2id(out, size, password, salt, flaw == FLAW_NO_CONFIG ? NULL : config);

    for (uint32_t i = 0; i < size; i++) {
        checksum = 33 * checksum + out[i];
    }
    for (size_t i = 0; i < work_size; i++) {
        bytes_wiped += work[i] == 0;
    }
    store_word(seen, checksum);
    store_word((uint8_t *)seen + 4, progress_calls);
    store_word((uint8_t *)seen + 8, bytes_wiped);
    return status;
}
