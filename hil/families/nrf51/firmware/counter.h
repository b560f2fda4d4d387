/* QEMU counts no cycles, so this is a word that never changes. Assembly includes this. */
#define CYCLE_COUNT 0xE000ED00 /* the address of CPUID */
