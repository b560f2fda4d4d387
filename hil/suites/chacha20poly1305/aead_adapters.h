/* Each adapter gives a private function of ChaCha20-Poly1305 the form that RFC 8439 tests. */
#ifndef AEAD_ADAPTERS_H
#define AEAD_ADAPTERS_H

#include "call.h"

void chacha20_block_adapter(uint8_t out[64], const uint8_t key[32], uint32_t counter,
                            const uint8_t nonce[12]);
void poly1305_adapter(uint8_t tag[16], const uint8_t key[32], og_bytes message);
void aead_seal_adapter(uint8_t *out, const uint8_t key[32], const uint8_t nonce[12],
                       og_bytes plaintext, og_bytes associated);

#endif
