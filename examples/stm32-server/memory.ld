/* These sizes fit every part that rng.c supports. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 512K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 112K
}
STACK_SIZE = 8K;

INCLUDE sections.ld
