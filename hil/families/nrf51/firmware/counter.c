#include "meter.h"

/* There is no counter: see counter.h. */
void meter_enable_counter(void)
{
}
