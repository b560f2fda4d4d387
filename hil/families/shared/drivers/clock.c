/* For a family whose clock after reset is the one that the firmware wants. */
#include "clock.h"

void clock_init(void)
{
}
