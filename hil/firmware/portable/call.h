/* One call of an operation: takes its arguments from the request, and lays out the reply.
 *
 * A request that does not match its operation sets `refused`. After that the functions below
 * return null or zero, so check the flag before calling the library. */
#ifndef CALL_H
#define CALL_H

#include <stddef.h>
#include <stdint.h>

#include "og_hil.h"
#include "opaquegen/common.h"

typedef struct {
    uint8_t *data;
    size_t size, used;
} buffer;

typedef struct {
    const og_hil_port *port;
    buffer request;
    buffer reply; /* the rest of the work area; `borrow` takes memory from its far end */
    size_t shift; /* every byte buffer starts this far past a word boundary */
    int refused;
    int out_of_room; /* whether that is why it was refused */
    int status;
    uint32_t cycles, stack; /* zero if they were not measured */
    og_bytes tape; /* what the random source has left to give */
} call;

typedef void operation(call *c);

/* Generated from the suites' descriptions of their functions. */
extern operation *const operations[];
extern const size_t operation_count;

/* Runs the request that fills the first `size` bytes of `memory`, which is 8-aligned. Returns the
 * kind of frame to answer with. Its payload follows the request in memory. */
uint32_t run_call(const og_hil_port *port, uint8_t *memory, size_t size, size_t capacity,
                  size_t *reply_size);

/* A macro, so that it takes no stack of its own. */
#define read_cycles(port) ((port)->cycles ? (port)->cycles((port)->user) : 0u)

/* opaquegen's own firmware knows where its stack ends and what its core is. So it can also measure
 * the stack below a caller's frame, and check its counter on a loop of three cycles a turn. */
#ifdef OG_HIL_OWN_FIRMWARE
void og_hil_paint_stack(void);
uint32_t og_hil_stack_used(void);
uint32_t og_hil_time_loop(uint32_t turns);
#else
#define og_hil_paint_stack() ((void)0)
#define og_hil_stack_used() 0u
#define og_hil_time_loop(turns) 0u
#endif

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

/* Refuses the call, as one that does not fit, if less stack than this is known to be left. */
void require_stack(call *c, size_t size);

/* The harness has its own of these, so that a fault in the tree cannot disturb it. */
uint32_t load_word(const uint8_t bytes[4]);
void store_word(uint8_t bytes[4], uint32_t word);
void copy_bytes(void *to, const void *from, size_t size);
void fill_bytes(void *to, uint8_t value, size_t size);

#endif
