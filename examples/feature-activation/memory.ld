/* The firmware gets 8 KiB of RAM, whatever the chip has. The stack comes first in it, so an
 * overflow faults. The vector table is alone in flash sector 0, and flash.c has sectors 1 and 2. */
MEMORY
{
    VECTORS (r) : ORIGIN = 0x08000000, LENGTH = 16K
    FLASH (rx) : ORIGIN = 0x0800C000, LENGTH = 128K - 48K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 8K
}
STACK_SIZE = 7K;

SECTIONS
{
    .vectors : { KEEP(*(.vectors)) } > VECTORS
}

INCLUDE sections.ld
