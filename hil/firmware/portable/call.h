/* One call of an operation: takes its arguments from the request, and lays out the reply.
 *
 * A request that does not match its operation sets `refused`. After that the functions below
 * return null or zero, so check the flag before calling the library. */
#ifndef CALL_H
#define CALL_H

#include <stddef.h>
#include <stdint.h>

#include "meter.h"
#include "opaquegen/common.h"

typedef struct {
    uint8_t *data;
    size_t size, used;
} buffer;

typedef struct {
    buffer request, reply;
    buffer spare; /* the memory behind the request */
    size_t shift; /* every byte buffer starts this far past a word boundary */
    int refused;
    int status;
    meter_reading reading;
    og_bytes tape; /* what the random source has left to give */
} call;

typedef void operation(call *c);

/* Generated from the suites' descriptions of their functions. */
extern operation *const operations[];
extern const size_t operation_count;

/* Returns the size of the reply, or 0 for a refusal. Both buffers are word-aligned. */
size_t run_call(uint8_t *request, size_t size, size_t capacity, uint8_t *reply);

og_bytes take_bytes(call *c);
const void *take_fixed(call *c, size_t size);
void take_array(call *c, uint8_t *array, size_t size);
uint32_t take_number(call *c);
void take_words(call *c, uint32_t *words, size_t count);
void take_state(call *c, void *state, size_t size);

/* A random source that gives the request's bytes, and fails when they run out. */
og_random take_random(call *c);

/* Room for an output in the reply. It and the bytes around it are filled with a pattern, so the
 * runner can see bytes that were never written and writes beyond the output. */
void *give_room(call *c, size_t size);
void give_bytes(call *c, const void *data, size_t size);
void give_words(call *c, const uint32_t *words, size_t count);

/* 8-aligned memory that lasts for this call. */
void *borrow(call *c, size_t size);

/* The harness has its own of these, so that a fault in the tree cannot disturb it. */
uint32_t load_word(const uint8_t bytes[4]);
void store_word(uint8_t bytes[4], uint32_t word);
void copy_bytes(void *to, const void *from, size_t size);
void fill_bytes(void *to, uint8_t value, size_t size);

#endif
