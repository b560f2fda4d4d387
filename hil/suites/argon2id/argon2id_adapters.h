/* Finds the memory that Argon2id works in. */
#ifndef ARGON2ID_ADAPTERS_H
#define ARGON2ID_ADAPTERS_H

#include "call.h"
#include "opaquegen/argon2id.h"

/* Gives a configuration the work area that its costs ask for. */
void borrow_work_area(call *c, og_argon2id_config *config);

/* A configuration with the three costs that come next in the request, and its work area. */
og_argon2id_config *take_argon2id_costs(call *c);

#endif
