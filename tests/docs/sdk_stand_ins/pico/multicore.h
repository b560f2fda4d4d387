/* Not the SDK: only enough declarations for the example in docs/harness.md to compile. */
#include <stddef.h>
#include <stdint.h>

void multicore_launch_core1_with_stack(void (*entry)(void), uint32_t *stack, size_t size);
