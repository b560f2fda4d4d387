/* The test firmware: serves requests from the link, and reports faults. */
#include "link.h"
#include "server.h"
#include "startup.h"

/* The cause of a fault, and the address that was accessed. ARMv6-M records neither. */
#if __ARM_ARCH_ISA_THUMB >= 2
#define SCB_CFSR (*(volatile uint32_t *)0xE000ED28u)
#define SCB_BFAR (*(volatile uint32_t *)0xE000ED38u)
#else
#define SCB_CFSR 0u
#define SCB_BFAR 0u
#endif

/* Defined by the linker script, sections.ld. */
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
    /* If the stack overflowed or its pointer was corrupt, the core could not push a frame. */
    const int pushed = (uintptr_t)frame >= (uintptr_t)stack_bottom &&
                       (uintptr_t)frame <= (uintptr_t)stack_top - sizeof *frame;

    server_report_fault(pushed ? frame->pc : 0, pushed ? frame->lr : 0, SCB_CFSR, SCB_BFAR);
    link_flush();
    reset_chip();
}
