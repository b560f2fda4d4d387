/* The callbacks of a key holder that lives in the test firmware. */
#ifndef KEYLESS_ADAPTERS_H
#define KEYLESS_ADAPTERS_H

#include "call.h"
#include "opaquegen/keyless.h"

og_oprf_key_callback take_oprf_key_callback(call *c);
og_diffie_hellman_callback take_diffie_hellman_callback(call *c);

#endif
