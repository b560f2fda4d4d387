#include "aead_adapters.h"

#include "og_aead.h"
#include "og_poly1305_routines.h"

void chacha20_block_adapter(uint8_t out[64], const uint8_t key[32], uint32_t counter,
                            const uint8_t nonce[12])
{
    uint32_t input[OG_CHACHA20_BLOCK_WORDS], block[OG_CHACHA20_BLOCK_WORDS];

    og_chacha20_start(input, key, nonce);
    input[OG_CHACHA20_NUMBER_AT] += counter;
    og_chacha20_block(block, input);
    og_store_words(out, block, OG_CHACHA20_BLOCK_WORDS);
}

/* The library pads every block with zeros. Poly1305 alone closes a short one with a 1 instead. */
static void absorb_short_block(og_poly1305 *mac, const uint8_t *data, size_t size)
{
    uint8_t bytes[20];
    uint32_t block[5];

    fill_bytes(bytes, 0, sizeof bytes);
    copy_bytes(bytes, data, size);
    bytes[size] = 1;
    og_load_words(block, bytes, 5);
    og_poly1305_absorb(mac->h, mac->h, block, mac->r);
}

void poly1305_adapter(uint8_t tag[16], const uint8_t key[32], og_bytes message)
{
    const size_t left_over = message.size % OG_POLY1305_BLOCK_SIZE;
    uint32_t key_words[8];
    og_poly1305 mac;

    fill_bytes(&mac, 0xff, sizeof mac); /* so that it shows if the start leaves a word unset */
    og_load_words(key_words, key, 8);
    og_poly1305_start(&mac, key_words);
    og_poly1305_update_padded(&mac, message.data, message.size - left_over);
    if (left_over > 0) {
        absorb_short_block(&mac, message.data + message.size - left_over, left_over);
    }
    og_poly1305_finish(&mac, tag);
}

void aead_seal_adapter(uint8_t *out, const uint8_t key[32], const uint8_t nonce[12],
                       og_bytes plaintext, og_bytes associated)
{
    og_aead aead;

    copy_bytes(aead.key, key, sizeof aead.key);
    copy_bytes(aead.nonce, nonce, sizeof aead.nonce);
    og_aead_seal(&aead, out, &plaintext, &associated);
}
