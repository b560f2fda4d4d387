/* Cycles are counted by the core's Data Watchpoint and Trace unit (DWT). Assembly includes this. */
#define CYCLE_COUNT 0xE0001004 /* the address of DWT_CYCCNT */
