#include "sha256_adapters.h"

#include "og_sha256.h"

void sha256_adapter(uint8_t digest[32], og_bytes message, uint32_t split)
{
    const size_t first = split < message.size ? split : message.size;
    og_sha256 hash;

    fill_bytes(&hash, 0xA5, sizeof hash); /* so that a byte that is never set shows */
    og_sha256_init(&hash);
    og_sha256_update(&hash, message.data, first);
    if (first < message.size) {
        og_sha256_update(&hash, message.data + first, message.size - first);
    }
    og_sha256_finish(&hash);
    og_sha256_store_words(digest, hash.state, OG_SHA256_SIZE / 4);
}
