/* The secure aliases of the board's first two SRAMs. */
SECTIONS
{
    .vectors 0x10000000 : { KEEP(*(.vectors)) }
    .text 0x10000400 : { *(.text*) *(.rodata*) }
    .data 0x38000000 : { *(.data*) }
    .bss : { *(.bss*) *(COMMON) }
    /DISCARD/ : { *(.ARM.exidx*) }
}
