/* Not the SDK: only enough declarations for the example in docs/harness.md to compile. */
#include <stdint.h>

void stdio_init_all(void);
int getchar_timeout_us(uint32_t timeout);
int putchar_raw(int byte);
void sleep_ms(uint32_t milliseconds);
