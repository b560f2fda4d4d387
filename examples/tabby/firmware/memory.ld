/* These sizes fit an STM32F401RE and anything larger. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 512K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 96K
}
ENTRY(reset)

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) . = ALIGN(4); } > FLASH
    /* The stack comes first in RAM, so that an overflow faults. */
    .stack (NOLOAD) : { . += 8K; stack_top = .; } > RAM
    .data : { data_start = .; *(.data .data.*) data_end = .; } > RAM AT > FLASH
    data_image = LOADADDR(.data);
    .bss (NOLOAD) : { bss_start = .; *(.bss .bss.* COMMON) bss_end = .; } > RAM AT > RAM
    /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}
