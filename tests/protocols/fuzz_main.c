/* A libFuzzer target for any one argument of any public function.
 *
 * It is given the request of a call that succeeds, and puts the fuzzer's input in place of one
 * argument. test_fuzzing.py sets these in the environment:
 *
 *   FUZZ_REQUEST        the file that holds the request
 *   FUZZ_OFFSET         where in the request the argument's content starts
 *   FUZZ_STATUSES       the statuses that the call may give; bit N stands for status -N
 *   FUZZ_WIPES_STATE    1 if the call must wipe its state even when it succeeds
 *   FUZZ_KEPT_STATE     where in the request the state starts, if a refusal must leave it as it
 *                       was; 0 if a refusal must wipe it
 *   FUZZ_AUTHENTICATES  1 if the call must accept nothing but the genuine argument
 *
 * The linker sends the dispatcher's calls to the __wrap_ functions below. They give each buffer
 * its own heap block of the exact size, so that AddressSanitizer sees any access beyond one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "og_hil_call.h"
#include "og_hil_wire.h"

enum { CAPACITY = 1 << 22, MOST_BLOCKS = 32 };

typedef enum { INPUT, OUTPUT, STATE } purpose;

static uint64_t request[CAPACITY / 8];
static const og_hil_port no_counter;
static size_t request_size;
static long offset, statuses, wipes_state, kept_state, authenticates;

/* These belong to the current run. */
static og_bytes fuzzed, genuine;
static struct {
    uint8_t *data;
    size_t size;
    purpose purpose;
} blocks[MOST_BLOCKS];
static size_t block_count;

static void require(int condition, const char *complaint)
{
    if (!condition) {
        fprintf(stderr, "%s\n", complaint);
        abort();
    }
}

/* A copy of `data` on the heap, or a block full of a pattern if that is null. */
static uint8_t *new_block(purpose purpose, const void *data, size_t size)
{
    uint8_t *const block = malloc(size);

    require(block != NULL && block_count < MOST_BLOCKS, "out of blocks");
    data ? memcpy(block, data, size) : memset(block, WIRE_FILL, size);
    blocks[block_count].data = block;
    blocks[block_count].size = size;
    blocks[block_count++].purpose = purpose;
    return block;
}

/* Whether the next field of the request, which begins with its size, is the one to replace. */
static int is_fuzzed(const call *c)
{
    return c->request.used + 4 == (size_t)offset;
}

og_bytes __real_og_hil_take_bytes(call *c);

og_bytes __wrap_og_hil_take_bytes(call *c)
{
    const int replace = is_fuzzed(c);
    og_bytes field = __real_og_hil_take_bytes(c);

    if (replace) {
        genuine = field;
        field = fuzzed;
    }
    field.data = field.size ? new_block(INPUT, field.data, field.size) : NULL;
    return field;
}

/* The size is fixed, so the fuzzer's input overwrites as much of the genuine one as it can. */
const void *__wrap_og_hil_take_fixed(call *c, size_t size)
{
    const int replace = is_fuzzed(c);
    const og_bytes field = __real_og_hil_take_bytes(c);
    uint8_t *const block = new_block(INPUT, field.data, size);

    if (replace) {
        genuine = field;
        memcpy(block, fuzzed.data, fuzzed.size < size ? fuzzed.size : size);
        fuzzed = (og_bytes){block, size};
    }
    return block;
}

void *__wrap_og_hil_give_room(call *c, size_t size)
{
    (void)c;
    return new_block(OUTPUT, NULL, size);
}

/* The dispatcher calls this after the function, to hand back its state. */
void __wrap_og_hil_give_bytes(call *c, const void *state, size_t size)
{
    (void)c;
    new_block(STATE, state, size);
}

static int is_zero(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void check(int status)
{
    require(status <= 0 && status > -16 && statuses >> -status & 1, "an undocumented status");
    for (size_t i = 0; i < block_count; i++) {
        const int zero = is_zero(blocks[i].data, blocks[i].size);

        if (blocks[i].purpose == STATE && kept_state && status != OG_OK) {
            require(memcmp(blocks[i].data, (uint8_t *)request + kept_state, blocks[i].size) == 0,
                    "a refusal changed the state");
        } else if (blocks[i].purpose == STATE && (wipes_state || status != OG_OK)) {
            require(zero, "the state was not wiped");
        } else if (blocks[i].purpose == OUTPUT && status != OG_OK) {
            require(zero, "a failure left output");
        }
    }
    require(genuine.data != NULL, "the argument was never replaced");
    if (fuzzed.size == genuine.size && memcmp(fuzzed.data, genuine.data, genuine.size) == 0) {
        require(status == OG_OK, "the genuine argument was refused");
    } else {
        require(!authenticates || status != OG_OK, "a forgery was accepted");
    }
}

static const char *setting(const char *name)
{
    require(getenv(name) != NULL, "a FUZZ_ variable is not set");
    return getenv(name);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    FILE *const file = fopen(setting("FUZZ_REQUEST"), "rb");

    (void)argc, (void)argv;
    require(file != NULL, "cannot read FUZZ_REQUEST");
    request_size = fread(request, 1, sizeof request, file);
    fclose(file);
    offset = atol(setting("FUZZ_OFFSET"));
    statuses = atol(setting("FUZZ_STATUSES"));
    wipes_state = atol(setting("FUZZ_WIPES_STATE"));
    kept_state = atol(setting("FUZZ_KEPT_STATE"));
    authenticates = atol(setting("FUZZ_AUTHENTICATES"));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *const memory = (uint8_t *)request;
    size_t reply_size;

    fuzzed = (og_bytes){data, size};
    require(run_call(&no_counter, memory, request_size, CAPACITY, &reply_size) == KIND_RESULT,
            "the dispatcher refused the request");
    check((int32_t)load_word(memory + request_size));
    while (block_count > 0) {
        free(blocks[--block_count].data);
    }
    return 0;
}
