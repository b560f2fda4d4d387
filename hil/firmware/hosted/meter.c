/* meter.h under an operating system, where nothing is measured. */
#include "meter.h"

void meter_start(void)
{
}

void meter_stop(meter_reading *reading)
{
    reading->cycles = 0;
    reading->stack = 0;
}

void meter_known_loop(uint32_t turns)
{
    (void)turns;
}
