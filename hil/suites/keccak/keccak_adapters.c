#include "keccak_adapters.h"

#include "og_keccak.h"

static size_t next_piece(size_t left, size_t piece)
{
    return 0 < piece && piece < left ? piece : left;
}

void keccak_adapter(uint32_t size, uint8_t *out, uint32_t function, og_bytes message,
                    uint32_t piece)
{
    static const uint8_t rates[] = {OG_SHAKE128_RATE, OG_SHAKE256_RATE, OG_SHA3_256_RATE,
                                    OG_SHA3_512_RATE};
    og_keccak sponge;
    size_t count;

    og_keccak_init(&sponge, rates[function % 4]);
    for (size_t done = 0; done < message.size; done += count) {
        count = next_piece(message.size - done, piece);
        og_keccak_absorb(&sponge, message.data + done, count);
    }
    og_keccak_finish(&sponge, function < 2 ? OG_SHAKE_SUFFIX : OG_SHA3_SUFFIX);
    for (size_t done = 0; done < size; done += count) {
        count = next_piece(size - done, piece);
        og_keccak_squeeze(&sponge, out + done, count);
    }
}
