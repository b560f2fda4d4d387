#include "cymric.h"

#include "blake2b.h"
#include "secret.h"

static uint32_t word_at(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static uint32_t rotate_left(uint32_t word, unsigned count)
{
    return word << count | word >> (32 - count);
}

static void quarter_round(uint32_t *a, uint32_t *b, uint32_t *c, uint32_t *d)
{
    *d = rotate_left(*d ^ (*a += *b), 16);
    *b = rotate_left(*b ^ (*c += *d), 12);
    *d = rotate_left(*d ^ (*a += *b), 8);
    *b = rotate_left(*b ^ (*c += *d), 7);
}

static void chacha20_block(uint32_t x[16], const uint32_t input[16])
{
    for (size_t i = 0; i < 16; i++) {
        x[i] = input[i];
    }
    for (int round = 0; round < 20; round++) {
        const size_t slant = round % 2; /* columns and diagonals take turns */
        for (size_t i = 0; i < 4; i++) {
            quarter_round(&x[i], &x[4 + (i + slant) % 4], &x[8 + (i + 2 * slant) % 4],
                          &x[12 + (i + 3 * slant) % 4]);
        }
    }
    for (size_t i = 0; i < 16; i++) {
        x[i] += input[i];
    }
}

/* The original ChaCha20, whose counter and nonce have 64 bits each. */
static void keystream(uint8_t *out, size_t size, const uint8_t key[32], const uint8_t nonce[8])
{
    uint32_t input[16], block[16];

    for (size_t i = 0; i < 4; i++) {
        input[i] = word_at((const uint8_t *)"expand 32-byte k" + 4 * i);
    }
    for (size_t i = 0; i < 8; i++) {
        input[4 + i] = word_at(key + 4 * i);
    }
    input[14] = word_at(nonce);
    input[15] = word_at(nonce + 4);
    for (size_t i = 0; i < size; i++) {
        if (i % 64 == 0) {
            const uint64_t counter = i / 64;
            input[12] = (uint32_t)counter;
            input[13] = (uint32_t)(counter >> 32);
            chacha20_block(block, input);
        }
        out[i] = (uint8_t)(block[i % 64 / 4] >> 8 * (i % 4));
    }
    wipe(input, sizeof input);
    wipe(block, sizeof block);
}

bool cymric_draw(cymric *generator, uint8_t *out, size_t size)
{
    const uint32_t is_seeded = generator->is_seeded & 1;
    blake2b hash;

    keystream(out, size, generator->state, generator->state + 32);
    keep_if(is_seeded, out, size);
    blake2b_start(&hash, 64, NULL, 0);
    blake2b_add(&hash, generator->state, 64);
    blake2b_finish(&hash, generator->state);
    return is_seeded;
}

/* This wipes `entropy`. Zeros are what a source leaves that claims success and writes nothing. */
static bool absorb(cymric *generator, uint32_t is_given, uint8_t entropy[64], const uint8_t *extra,
                   size_t size)
{
    static const uint8_t zeros[64];
    const uint32_t is_seeded = is_given & ~are_equal(entropy, zeros, 64);
    blake2b hash;

    blake2b_start(&hash, 64, generator->state, 64);
    blake2b_add(&hash, extra, size);
    blake2b_add(&hash, entropy, 64);
    blake2b_finish(&hash, generator->state);
    wipe(entropy, 64);
    generator->is_seeded = is_seeded;
    return is_seeded;
}

bool cymric_seed(cymric *generator, cymric_source *source, const uint8_t *extra, size_t size)
{
    uint8_t entropy[64] = {0};
    return absorb(generator, source != NULL && source(entropy), entropy, extra, size);
}

bool cymric_derive(cymric *generator, cymric *parent, const uint8_t *extra, size_t size)
{
    uint8_t entropy[64];
    return absorb(generator, cymric_draw(parent, entropy, 64), entropy, extra, size);
}
