/* Not the SDK: only enough declarations for the example in docs/harness.md to compile. */
#include <stdint.h>

uint32_t k_cycle_get_32(void);
