/* A Cortex-M0+ has no cycle counter, so the 32-bit timer TIM2 counts. Assembly includes this. */
#define CYCLE_COUNT 0x40000024 /* the address of TIM2_CNT */
