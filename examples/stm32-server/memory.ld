/* These sizes fit every part that rng.c supports. The store needs two small sectors, and those are
 * at the start of flash. So the vector table is alone in sector 0, flash.c has sectors 1 and 2, and
 * the code follows them. */
MEMORY
{
    VECTORS (r) : ORIGIN = 0x08000000, LENGTH = 16K
    FLASH (rx) : ORIGIN = 0x0800C000, LENGTH = 512K - 48K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 112K
}
STACK_SIZE = 8K;

SECTIONS
{
    .vectors : { KEEP(*(.vectors)) } > VECTORS
}

INCLUDE sections.ld
