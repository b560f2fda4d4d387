/* For both machines. The stack comes first in RAM, so that an overflow faults on the micro:bit.
 * There is no .data, so the link fails if the harness has any. */
SECTIONS
{
    .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }
    .stack 0x20000000 (NOLOAD) : { . += 10K; stack_top = .; }
    .bss (NOLOAD) : { bss_start = .; *(.bss*) *(COMMON) . = ALIGN(4); bss_end = .; }
    /DISCARD/ : { *(.ARM.exidx*) *(.data*) }
}
