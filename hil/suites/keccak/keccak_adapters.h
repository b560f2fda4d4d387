/* The adapter makes the several calls that one hash takes. */
#ifndef KECCAK_ADAPTERS_H
#define KECCAK_ADAPTERS_H

#include "call.h"

/* `function` is 0 to 3, for SHAKE128, SHAKE256, SHA3-256 and SHA3-512. The message goes in, and
 * the output comes out, in pieces of `piece` bytes. If that is 0, each is one piece. */
void keccak_adapter(uint32_t size, uint8_t *out, uint32_t function, og_bytes message,
                    uint32_t piece);

#endif
