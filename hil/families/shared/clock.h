/* The chip's clock. The program's board.h says which one it is to run on. */
#ifndef CLOCK_H
#define CLOCK_H

#include <stdint.h>

/* Call it first. If the hardware does not get ready, the chip stays on its clock after reset. */
void clock_init(void);

/* Whether the chip has reached its full clock. Only a family that has one defines this. */
int clock_is_full(void);

/* Waits for the bits of `mask` to read as `value`, and says whether they did. It gives up after
 * tens of milliseconds, which is about a hundred times as long as a PLL takes to lock. */
static inline int becomes(volatile uint32_t *status, uint32_t mask, uint32_t value)
{
    for (uint32_t polls = 0; polls < 100000u; polls++) {
        if ((*status & mask) == value) {
            return 1;
        }
    }
    return 0;
}

#endif
