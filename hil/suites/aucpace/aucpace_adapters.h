/* The password hashes that a request can choose from. */
#ifndef AUCPACE_ADAPTERS_H
#define AUCPACE_ADAPTERS_H

#include "call.h"
#include "opaquegen/aucpace.h"

og_password_hash take_password_hash(call *c);

#endif
