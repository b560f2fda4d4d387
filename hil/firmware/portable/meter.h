/* Measures the code between a start and a stop, which one function must both call.
 * The stop must not be a tail call. */
#ifndef METER_H
#define METER_H

#include <stdint.h>

/* Zero stands for what the platform cannot measure. */
typedef struct {
    uint32_t cycles;
    uint32_t stack; /* bytes below the caller's frame */
} meter_reading;

void meter_start(void);
void meter_stop(meter_reading *reading);

/* A chip family's counter.c defines this, for meter_start to call. */
void meter_enable_counter(void);

/* Takes three cycles a turn on a Cortex-M4 or M0+ without wait states. */
void meter_known_loop(uint32_t turns);

#endif
