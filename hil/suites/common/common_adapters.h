/* Ways to take and give arguments that every suite's operations use. */
#ifndef COMMON_ADAPTERS_H
#define COMMON_ADAPTERS_H

#include "call.h"

/* A field, or else a string of counting bytes, which would be slow to send. */
og_bytes take_string(call *c);

/* The source of take_random, or else one that fails at a single draw and then works again. */
og_random take_random_source(call *c);

/* The byte that follows a state. If the call has changed it, give_state changes the pattern after
 * the state in the reply, so that the runner sees a write past the end as for any other output. */
#define STATE_FENCE 0xc3
void give_state(call *c, const void *state, size_t size, uint8_t fence);

#endif
