#include "argon2id_adapters.h"

#include "wire.h"

void borrow_work_area(call *c, og_argon2id_config *config)
{
    c->refused |= config->memory_kib > WIRE_HOSTED_MEMORY / sizeof *config->work;
    config->work_size = config->memory_kib * sizeof *config->work;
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
