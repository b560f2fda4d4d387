/* Reads the DWT directly before and after a call, so that a routine of a few cycles can be timed.
 * It saves every register, because a routine in the private convention saves none. */
#define DWT_CYCCNT 0xE0001004
#define START_COUNT 32 /* above the stacked arguments */
#define FRAME 44       /* with nine saved registers, SP stays 8-aligned */

    .syntax unified
    .thumb
    .section .text.trampoline, "ax", %progbits

    .global trampoline
    .type trampoline, %function
    .balign 4
trampoline:
    push    {r4-r11, lr}
    sub     sp, sp, #FRAME
    mov     r12, r0
    mov     r10, r1
    add     r0, r10, #40
    ldm     r0, {r2-r9}
    stm     sp, {r2-r9}
    ldm     r10, {r0-r9}
    ldr     r10, =DWT_CYCCNT
    ldr     r10, [r10]
    str     r10, [sp, #START_COUNT]
    blx     r12
    ldr     r1, =DWT_CYCCNT
    ldr     r1, [r1]
    ldr     r2, [sp, #START_COUNT]
    subs    r1, r1, r2
    add     sp, sp, #FRAME
    pop     {r4-r11, pc}
    .size trampoline, . - trampoline

    /* Timing this shows what the trampoline itself adds. */
    .global timed_call_nothing
    .type timed_call_nothing, %function
    .balign 4
timed_call_nothing:
    bx      lr
    .size timed_call_nothing, . - timed_call_nothing

    .ltorg
