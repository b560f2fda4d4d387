/* Arguments that the device makes for itself, from a short description in the request. */
#ifndef COMMON_ADAPTERS_H
#define COMMON_ADAPTERS_H

#include "call.h"

/* A field, or else a string of counting bytes, which would be slow to send. */
og_bytes take_string(call *c);

/* The source of take_random, or else one that fails at a single draw and then works again. */
og_random take_random_source(call *c);

#endif
