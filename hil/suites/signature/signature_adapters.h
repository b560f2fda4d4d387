#ifndef SIGNATURE_ADAPTERS_H
#define SIGNATURE_ADAPTERS_H

#include "call.h"
#include "opaquegen/signature.h"

const og_source *take_source(call *c);

/* FIPS 204's Verify_internal. */
int ml_dsa_44_verify_internal_adapter(const uint8_t key_hash[64], const og_source *key,
                                      const og_source *signature, const og_source *message);
int ml_dsa_65_verify_internal_adapter(const uint8_t key_hash[64], const og_source *key,
                                      const og_source *signature, const og_source *message);

#endif
