/* Finds the memory that Argon2id works in. */
#ifndef ARGON2ID_ADAPTERS_H
#define ARGON2ID_ADAPTERS_H

#include "call.h"
#include "opaquegen/argon2id.h"

/* Gives a configuration the work area that its costs ask for. */
void borrow_work_area(call *c, og_argon2id_config *config);

/* A configuration with the three costs that come next in the request, and its work area. */
og_argon2id_config *take_argon2id_costs(call *c);

/* Calls og_argon2id. seen gets three words: a checksum of out, the number of progress calls, and
 * the number of bytes of the work area that are zero afterwards. */
int argon2id_observed_adapter(void *seen, uint32_t size, uint8_t *out, uint32_t flaw,
                              og_argon2id_config *config);

#endif
