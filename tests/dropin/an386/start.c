/* Runs main on QEMU's mps2-an386, a Cortex-M4, with every unaligned access trapped. QEMU exits
 * with 0 if main returned 0, with 1 if it returned anything else, and with 2 after a fault. */
#include <stdint.h>

#define CCR (*(volatile uint32_t *)0xE000ED14u)
#define CCR_UNALIGN_TRP (1u << 3)
#define CPACR (*(volatile uint32_t *)0xE000ED88u)
#define CPACR_FPU (15u << 20)
#define SEMIHOSTING_EXIT_EXTENDED 0x20
#define APPLICATION_EXIT 0x20026

int main(void);

static uint64_t stack[2 * 1024];

static void leave(uint32_t status)
{
    uint32_t reason[2] = {APPLICATION_EXIT, status};
    register uint32_t operation __asm__("r0") = SEMIHOSTING_EXIT_EXTENDED;
    register uint32_t *argument __asm__("r1") = reason;

    __asm__ volatile("bkpt 0xab" : : "r"(operation), "r"(argument) : "memory");
}

static void fault_handler(void)
{
    leave(2);
}

void reset_handler(void)
{
    CPACR |= CPACR_FPU;
    CCR |= CCR_UNALIGN_TRP;
    __asm__ volatile("dsb\n isb" : : : "memory");
    leave(main() != 0);
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack_top;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack + sizeof stack / sizeof *stack, reset_handler, fault_handler, fault_handler};
