/* The vector table, and the code that runs between reset and main.
 *
 * It leaves the clocks as they are after reset. No interrupt is enabled, so the table ends after
 * the fault vectors. */
#include "startup.h"

#include "cortex_m.h"

/* Defined by the linker script, sections.ld. */
extern uint32_t stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];

void reset_handler(void);

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *initial_stack;
    void (*reset)(void);
    void (*nmi)(void);
    void (*hard_fault)(void); /* the other faults are disabled, and so escalate to this one */
} vectors = {stack_top, reset_handler, fault_handler, fault_handler};

void reset_handler(void)
{
#ifdef __ARM_FP
    SCB_CPACR |= SCB_CPACR_CP10_CP11;
    synchronise();
#endif
    /* The stores are volatile so that the compiler cannot turn them into memcpy and memset. */
    const uint32_t *from = data_image;
    for (volatile uint32_t *to = data_start; to < data_end; to++) {
        *to = *from++;
    }
    for (volatile uint32_t *to = bss_start; to < bss_end; to++) {
        *to = 0;
    }
    main();
    reset_chip();
}

__attribute__((weak)) void fault_handler(void)
{
    reset_chip();
}

void reset_chip(void)
{
    synchronise();
    SCB_AIRCR = SCB_AIRCR_VECTKEY | SCB_AIRCR_SYSRESETREQ;
    for (;;) {
        spin();
    }
}
