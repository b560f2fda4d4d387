/* The test firmware: serves requests from the link, and reports faults. */
#include "link.h"
#include "server.h"
#include "startup.h"
#include "stm32f4.h"

/* Placed by sections.ld. */
extern uint32_t stack_bottom[], stack_top[];
extern uint8_t bss_end[], ram_end[];

/* What the core pushes when it takes an exception. */
typedef struct {
    uint32_t r0, r1, r2, r3, r12, lr, pc, xpsr;
} exception_frame;

void report_fault(const exception_frame *frame);

int main(void)
{
    link_init();
    server_start(bss_end, (uintptr_t)ram_end - (uintptr_t)bss_end, link_put);
    for (;;) {
        server_receive(link_get());
    }
}

/* Called by fault.S. */
void report_fault(const exception_frame *frame)
{
    /* After an overflow, or with a wild stack pointer, there is no frame to read. */
    const int pushed = (uintptr_t)frame >= (uintptr_t)stack_bottom &&
                       (uintptr_t)frame <= (uintptr_t)stack_top - sizeof *frame;

    server_report_fault(pushed ? frame->pc : 0, pushed ? frame->lr : 0, SCB_CFSR, SCB_BFAR);
    link_flush();
    reset_chip();
}
