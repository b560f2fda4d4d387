/* Times a call to any routine, on memory and registers that the runner has laid out. */
#ifndef TIMED_CALL_H
#define TIMED_CALL_H

#include "opaquegen/common.h"

/* words holds r0-r10 and then eight stacked arguments. The call sees before at timed_call_memory,
 * and after receives size bytes from there. outcome is r0, then the cycles counted. */
void timed_call_adapter(uint32_t routine, const uint8_t *words, og_bytes before, uint32_t size,
                        uint8_t *after, uint8_t outcome[8]);

#endif
