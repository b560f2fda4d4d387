/* The cycle counter of opaquegen's own firmware. */
#ifndef METER_H
#define METER_H

#include <stdint.h>

/* A chip family's counter.c defines this. It is called before each measurement, since a debugger
 * may have stopped the counter. */
void meter_enable_counter(void);

/* The `cycles` of an og_hil_port. It uses no stack. */
uint32_t meter_read_counter(void *user);

#endif
