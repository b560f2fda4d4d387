/* The test firmware: serves requests from the link, and reports faults. */
#include "clock.h"
#include "link.h"
#include "meter.h"
#include "og_hil_server.h"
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

void handle_fault(const exception_frame *frame);

static uint8_t read_byte(void *user)
{
    (void)user;
    return link_get();
}

static void write_bytes(void *user, const uint8_t *data, size_t size)
{
    (void)user;
    for (size_t i = 0; i < size; i++) {
        link_put(data[i]);
    }
}

static const og_hil_port port = {read_byte, write_bytes, meter_read_counter, NULL};
static volatile int link_is_up;

int main(void)
{
    clock_init();
    link_init();
    link_is_up = 1;
    og_hil_serve(&port, bss_end, (uintptr_t)ram_end - (uintptr_t)bss_end);
    return 0;
}

/* Called by fault.S. */
void handle_fault(const exception_frame *frame)
{
    /* If the stack overflowed or its pointer was corrupt, the core could not push a frame. */
    const int pushed = (uintptr_t)frame >= (uintptr_t)stack_bottom &&
                       (uintptr_t)frame <= (uintptr_t)stack_top - sizeof *frame;
    const uint32_t pc = pushed ? frame->pc : 0, lr = pushed ? frame->lr : 0;
    const uint32_t registers[] = {pc, lr, SCB_CFSR, SCB_BFAR};

    if (link_is_up) {
        report_fault(&port, bss_end, registers);
        link_flush();
    }
    reset_chip();
}
