/* Each adapter makes the several calls that one hash or MAC takes. */
#ifndef SHA512_ADAPTERS_H
#define SHA512_ADAPTERS_H

#include "call.h"

/* The message goes in as two pieces, the first of at most `split` bytes. */
void sha512_adapter(uint8_t digest[64], og_bytes message, uint32_t split);
void hmac_adapter(uint8_t tag[64], og_bytes key, og_bytes message);
void hkdf_extract_adapter(uint8_t key[64], og_bytes material);
void hkdf_expand_adapter(uint32_t size, uint8_t *out, const uint8_t key[64], og_bytes info);

#endif
