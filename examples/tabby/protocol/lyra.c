#include "lyra.h"

#include <stdlib.h>
#include <string.h>

#include "blake2b.h"
#include "secret.h"

enum { BLOCK_WORDS = 8, BLOCK_SIZE = 64, FULL = 12, REDUCED = 1 }; /* the last two count rounds */

static void permute(uint64_t sponge[16], int rounds)
{
    static const uint64_t no_message[16];
    while (rounds-- > 0) {
        blake2b_round(sponge, no_message);
    }
}

static void xor_block(uint64_t *target, const uint64_t *block)
{
    for (size_t i = 0; i < BLOCK_WORDS; i++) {
        target[i] ^= block[i];
    }
}

/* Absorbs a block. The block that comes out is the start of the sponge. */
static void duplex(uint64_t sponge[16], const uint64_t *block, int rounds)
{
    xor_block(sponge, block);
    permute(sponge, rounds);
}

static void absorb_after_salt(uint64_t sponge[16], const uint8_t salt[16], const uint8_t rest[48])
{
    uint64_t block[BLOCK_WORDS];
    words_from_bytes(block, salt, 2);
    words_from_bytes(block + 2, rest, 6);
    duplex(sponge, block, FULL);
    wipe(block, sizeof block);
}

static void fill(uint64_t sponge[16], uint64_t *matrix, size_t row_words, uint32_t rows)
{
    for (size_t at = 0; at < row_words; at += BLOCK_WORDS) {
        memcpy(matrix + at, sponge, BLOCK_SIZE);
        permute(sponge, REDUCED);
    }
    for (size_t at = row_words; at < rows * row_words; at += BLOCK_WORDS) {
        duplex(sponge, matrix + at - row_words, REDUCED);
        memcpy(matrix + at, sponge, BLOCK_SIZE);
    }
}

/* Updates a row, and returns a number that chooses the next one. */
static uint64_t visit(uint64_t sponge[16], uint64_t *row, size_t columns)
{
    for (uint64_t *block = row; block < row + BLOCK_WORDS * columns; block += BLOCK_WORDS) {
        duplex(sponge, block, REDUCED);
        xor_block(block, sponge);
    }
    /* Tabby's code counts words here, where Lyra's design counts blocks. */
    duplex(sponge, row + row[columns - 1] % columns, FULL);
    return sponge[0];
}

bool lyra(uint8_t out[64], const uint8_t password[64], const uint8_t salt[16], uint32_t passes,
          uint32_t columns, uint32_t rows)
{
    static const uint8_t padding[48] = {[0] = 0x80, [47] = 0x01};
    const uint64_t blocks = (uint64_t)columns * rows;
    const bool is_possible = passes > 0 && blocks > 0 && blocks <= SIZE_MAX / BLOCK_SIZE;
    uint64_t *const matrix = is_possible ? malloc((size_t)blocks * BLOCK_SIZE) : NULL;
    if (matrix == NULL) {
        wipe(out, 64);
        return false;
    }

    const size_t row_words = (size_t)columns * BLOCK_WORDS;
    uint64_t sponge[16] = {0};
    memcpy(sponge + BLOCK_WORDS, blake2b_iv, sizeof blake2b_iv);
    absorb_after_salt(sponge, salt, password);
    fill(sponge, matrix, row_words, rows);
    size_t row = 0;
    for (uint64_t visits = (uint64_t)passes * rows; visits > 0; visits--) {
        row = (size_t)(visit(sponge, matrix + row * row_words, columns) % rows);
    }
    absorb_after_salt(sponge, salt, padding);
    words_to_bytes(out, sponge, 64);

    wipe(sponge, sizeof sponge);
    wipe(matrix, (size_t)blocks * BLOCK_SIZE);
    free(matrix);
    return true;
}
