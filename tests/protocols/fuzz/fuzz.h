/* A libFuzzer harness. FUZZ_TARGET names a step and one of its messages. An honest exchange runs
 * first, and the fuzzer's input then takes that message's place. */
#ifndef FUZZ_H
#define FUZZ_H

#include "opaquegen/common.h"

typedef struct {
    const char *name;
    void (*run)(og_bytes message); /* calls the step, and checks what it leaves */
    og_bytes genuine;
} target;

#define BYTES(array) {(const uint8_t *)&(array), sizeof(array)}
#define TARGET(function, message) {#function, function, BYTES(message)}

/* Each runs its honest exchange, and returns its targets, which end in one without a name. */
const target *prepare_opaque(void);
const target *prepare_cpace(void);
const target *prepare_aucpace(void);

extern const og_bytes password, username;

/* Not random: the same inputs must take the same paths in every run. */
int fill_with_pattern(void *user, uint8_t *out, size_t size);

void expect_ok(int status);

/* A message can be refused only as malformed or as false, and then the output is zero. */
void expect_sound(int status, const void *output, size_t size);

void expect_wiped(const void *state, size_t size);

/* For a step that authenticates its message. */
void expect_only_genuine_accepted(int status, og_bytes message, const void *genuine, size_t size);

#endif
