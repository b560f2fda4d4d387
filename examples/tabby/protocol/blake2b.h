/* BLAKE2b, as in RFC 7693. Lyra borrows its round and its initial value. */
#ifndef BLAKE2B_H
#define BLAKE2B_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t chain[8];
    uint64_t length; /* of the input so far; the last 1 to 128 bytes of that are in `block` */
    uint8_t block[128];
    size_t digest_size;
} blake2b;

extern const uint64_t blake2b_iv[8];

/* A digest has 1 to 64 bytes, and a key 0 to 64. */
void blake2b_start(blake2b *hash, size_t digest_size, const uint8_t *key, size_t key_size);
void blake2b_add(blake2b *hash, const void *data, size_t size);
/* This wipes the hash. */
void blake2b_finish(blake2b *hash, uint8_t *digest);

/* `message` is in the order in which this round uses it. */
void blake2b_round(uint64_t v[16], const uint64_t message[16]);

/* Conversions between little-endian bytes and words. */
void words_from_bytes(uint64_t *words, const uint8_t *bytes, size_t word_count);
void words_to_bytes(uint8_t *bytes, const uint64_t *words, size_t byte_count);

#endif
