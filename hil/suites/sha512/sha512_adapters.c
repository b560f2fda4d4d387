#include "sha512_adapters.h"

#include "og_hmac.h"
#include "og_sha512.h"

void sha512_adapter(uint8_t digest[64], og_bytes message, uint32_t split)
{
    og_sha512 hash;

    og_sha512_init(&hash);
    if (0 < split && split < message.size) {
        og_sha512_update(&hash, message.data, split);
        message.data += split;
        message.size -= split;
    }
    og_sha512_update(&hash, message.data, message.size);
    og_sha512_final(&hash, digest);
}

void hmac_adapter(uint8_t tag[64], og_bytes key, og_bytes message)
{
    og_hmac_key prepared;
    og_sha512 hash;

    og_hmac_set_key(&prepared, key.data, key.size);
    og_hmac_init(&hash, &prepared);
    og_sha512_update(&hash, message.data, message.size);
    og_hmac_final(&hash, &prepared, tag);
}

void hkdf_extract_adapter(uint8_t key[64], og_bytes material)
{
    og_hkdf_extract(key, &material, 1);
}

void hkdf_expand_adapter(uint32_t size, uint8_t *out, const uint8_t key[64], og_bytes info)
{
    og_hmac_key prepared;

    og_hmac_set_key(&prepared, key, 64);
    og_hkdf_expand(out, size, &prepared, &info, 1);
}
