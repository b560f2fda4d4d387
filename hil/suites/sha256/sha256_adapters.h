#ifndef SHA256_ADAPTERS_H
#define SHA256_ADAPTERS_H

#include "call.h"

/* Hashes the first `split` bytes of the message, and then the rest. */
void sha256_adapter(uint8_t digest[32], og_bytes message, uint32_t split);

#endif
