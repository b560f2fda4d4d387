/* The hard fault handler. A stack overflow may have caused the fault, so the handler switches to a
 * small stack of its own. It passes the old stack pointer to handle_fault, in main.c. */
    .syntax unified
    .thumb
    .section .text.fault_handler, "ax", %progbits

    .global fault_handler
    .type fault_handler, %function
    .balign 4
fault_handler:
    mov     r0, sp
    ldr     r1, =fault_stack_top
    mov     sp, r1
    bl      handle_fault                @ never returns; on ARMv6-M, `b` reaches only 2 KiB
    .ltorg
    .size fault_handler, . - fault_handler

    .section .bss.fault_stack, "aw", %nobits
    .balign 8
    .space 512
fault_stack_top:
