#include "timed_call.h"

#include "og_hil_call.h"

/* In trampoline.S. The low word of the result is r0, and the high word the cycles. */
uint64_t trampoline(uint32_t routine, const uint32_t *words);

uint64_t timed_call_memory[TIMED_CALL_MEMORY / 8];

/* Lets the host read a register of the chip. */
uint32_t timed_call_read_word(const volatile uint32_t *address)
{
    return *address;
}

void timed_call_adapter(uint32_t routine, const uint8_t *words, og_bytes before, uint32_t size,
                        uint8_t *after, uint8_t outcome[8])
{
    uint32_t aligned_words[TIMED_CALL_WORDS];

    copy_bytes(aligned_words, words, sizeof aligned_words);
    copy_bytes(timed_call_memory, before.data, before.size);
    const uint64_t result = trampoline(routine, aligned_words);
    copy_bytes(after, timed_call_memory, size);
    store_word(outcome, (uint32_t)result);
    store_word(outcome + 4, (uint32_t)(result >> 32));
}
