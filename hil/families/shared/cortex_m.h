/* The few registers of the core itself that start-up code needs, under Arm's names. */
#ifndef CORTEX_M_H
#define CORTEX_M_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define SCB_AIRCR REGISTER(0xE000ED0Cu)
#define SCB_CPACR REGISTER(0xE000ED88u) /* only on a core with an FPU */
#define SCB_AIRCR_VECTKEY (0x05FAu << 16)
#define SCB_AIRCR_SYSRESETREQ (1u << 2)
#define SCB_CPACR_CP10_CP11 (0xFu << 20)

/* Completes earlier register writes before the next instruction runs. */
static inline void synchronise(void)
{
    __asm__ volatile("dsb\n\tisb" ::: "memory");
}

#endif
