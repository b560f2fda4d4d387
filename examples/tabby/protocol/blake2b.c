#include "blake2b.h"

#include "secret.h"

const uint64_t blake2b_iv[8] = {
    0x6A09E667F3BCC908, 0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1,
    0x510E527FADE682D1, 0x9B05688C2B3E6C1F, 0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179,
};

static const uint8_t sigma[10][16] = {
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
    {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
    {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
    {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
    {9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
    {2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
    {12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
    {13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
    {6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
    {10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0},
};

void words_from_bytes(uint64_t *words, const uint8_t *bytes, size_t word_count)
{
    for (size_t i = 0; i < word_count; i++) {
        uint64_t word = 0;
        for (size_t byte = 8; byte-- > 0;) {
            word = word << 8 | bytes[8 * i + byte];
        }
        words[i] = word;
    }
}

void words_to_bytes(uint8_t *bytes, const uint64_t *words, size_t byte_count)
{
    for (size_t i = 0; i < byte_count; i++) {
        bytes[i] = (uint8_t)(words[i / 8] >> 8 * (i % 8));
    }
}

static uint64_t rotate_right(uint64_t word, unsigned count)
{
    return word >> count | word << (64 - count);
}

static void mix(uint64_t *a, uint64_t *b, uint64_t *c, uint64_t *d, const uint64_t message[2])
{
    *a += *b + message[0];
    *d = rotate_right(*d ^ *a, 32);
    *c += *d;
    *b = rotate_right(*b ^ *c, 24);
    *a += *b + message[1];
    *d = rotate_right(*d ^ *a, 16);
    *c += *d;
    *b = rotate_right(*b ^ *c, 63);
}

void blake2b_round(uint64_t v[16], const uint64_t message[16])
{
    for (size_t i = 0; i < 4; i++) { /* the columns of a 4 x 4 matrix */
        mix(&v[i], &v[4 + i], &v[8 + i], &v[12 + i], &message[2 * i]);
    }
    for (size_t i = 0; i < 4; i++) { /* its diagonals */
        mix(&v[i], &v[4 + (i + 1) % 4], &v[8 + (i + 2) % 4], &v[12 + (i + 3) % 4],
            &message[8 + 2 * i]);
    }
}

static void compress(blake2b *hash, int is_last)
{
    struct {
        uint64_t v[16], block[16], message[16];
    } work;

    words_from_bytes(work.block, hash->block, 16);
    for (size_t i = 0; i < 8; i++) {
        work.v[i] = hash->chain[i];
        work.v[8 + i] = blake2b_iv[i];
    }
    work.v[12] ^= hash->length;
    work.v[14] ^= is_last ? UINT64_MAX : 0;
    for (size_t round = 0; round < 12; round++) {
        for (size_t i = 0; i < 16; i++) {
            work.message[i] = work.block[sigma[round % 10][i]];
        }
        blake2b_round(work.v, work.message);
    }
    for (size_t i = 0; i < 8; i++) {
        hash->chain[i] ^= work.v[i] ^ work.v[8 + i];
    }
    wipe(&work, sizeof work);
    wipe(hash->block, sizeof hash->block); /* which also pads the last block */
}

void blake2b_start(blake2b *hash, size_t digest_size, const uint8_t *key, size_t key_size)
{
    *hash = (blake2b){.digest_size = digest_size};
    for (size_t i = 0; i < 8; i++) {
        hash->chain[i] = blake2b_iv[i];
    }
    hash->chain[0] ^= 0x01010000u | key_size << 8 | digest_size;
    if (key_size > 0) { /* a key takes a whole block */
        blake2b_add(hash, key, key_size);
        hash->length = sizeof hash->block;
    }
}

void blake2b_add(blake2b *hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const size_t place = (size_t)(hash->length % sizeof hash->block);
        if (place == 0 && hash->length > 0) {
            compress(hash, 0);
        }
        hash->block[place] = ((const uint8_t *)data)[i];
        hash->length++;
    }
}

void blake2b_finish(blake2b *hash, uint8_t *digest)
{
    compress(hash, 1);
    words_to_bytes(digest, hash->chain, hash->digest_size);
    wipe(hash, sizeof *hash);
}
