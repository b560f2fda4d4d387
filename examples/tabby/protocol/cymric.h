/* Cymric, Tabby's random generator: ChaCha20, under a key that is hashed after every draw.
 *
 * The original also stirs in clocks, thread numbers and uninitialised memory, and can report
 * success with nothing else. This one trusts only the source that you give it. */
#ifndef CYMRIC_H
#define CYMRIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zero it before its first use. */
typedef struct {
    uint8_t state[64];
    uint32_t is_seeded;
} cymric;

/* Writes 64 unpredictable bytes and returns true, or else returns false. */
typedef bool cymric_source(uint8_t entropy[64]);

/* Mixes `extra`, which may be empty, and 64 bytes from the source into the state. It fails if the
 * source is NULL, fails, or gives only zeros. Every draw then fails until a seeding succeeds. */
bool cymric_seed(cymric *generator, cymric_source *source, const uint8_t *extra, size_t size);

/* The same, with the parent as the source. */
bool cymric_derive(cymric *generator, cymric *parent, const uint8_t *extra, size_t size);

/* Fails, with `out` zeroed, unless the generator is seeded. */
bool cymric_draw(cymric *generator, uint8_t *out, size_t size);

#endif
