/* Makes single calls of what the tree offers as several, and supplies its callbacks. */
#ifndef ADAPTERS_H
#define ADAPTERS_H

#include "call.h"
#include "opaquegen/argon2id.h"
#include "opaquegen/aucpace.h"
#include "opaquegen/opaque.h"

/* The message goes in as two pieces, the first of at most `split` bytes. */
void sha512_adapter(uint8_t digest[64], og_bytes message, uint32_t split);
void hmac_adapter(uint8_t tag[64], og_bytes key, og_bytes message);
void hkdf_extract_adapter(uint8_t key[64], og_bytes material);
void hkdf_expand_adapter(uint32_t size, uint8_t *out, const uint8_t key[64], og_bytes info);
int argon2id_adapter(uint32_t size, uint8_t *out, og_bytes password, og_bytes salt,
                     const og_argon2id_config *config);

/* Gives a configuration the work area that its costs ask for. */
void borrow_work_area(call *c, og_argon2id_config *config);

og_stretch take_stretch(call *c);
og_password_hash take_password_hash(call *c);

#endif
