/* What opaquegen's own firmware uses of the server, beside og_hil_serve. Private. */
#ifndef SERVER_H
#define SERVER_H

#include "og_hil.h"

/* For a fault handler. `port` and `work` are those that og_hil_serve was given.
 * The registers are PC, LR, CFSR and BFAR. */
void report_fault(const og_hil_port *port, const void *work, const uint32_t registers[4]);

#endif
