/* Every STM32F4 has a DWT, the core's own cycle counter, so the shared meter serves. */
#include "dwt_meter.S"
