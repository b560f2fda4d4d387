/* Reads the cycle counter just before and after a call, so that a routine of a few cycles can be
 * timed. It saves every register, because a routine in a private convention saves none. It uses
 * only ARMv6-M instructions, which every Cortex-M has. */
#include "counter.h"

#define START_COUNT 32 /* above the stacked arguments */
#define FRAME 44       /* with nine saved registers, SP stays 8-aligned */

    .syntax unified
    .thumb
    .section .text.trampoline, "ax", %progbits

    .global trampoline
    .type trampoline, %function
    .balign 4
trampoline:
    push    {r4-r7, lr}
    mov     r4, r8
    mov     r5, r9
    mov     r6, r10
    mov     r7, r11
    push    {r4-r7}
    sub     sp, sp, #FRAME
    mov     r12, r0
    movs    r2, #32
    adds    r2, r1, r2                  @ r2 -> the words after those for r0-r7
    ldm     r2!, {r4-r6}
    mov     r8, r4
    mov     r9, r5
    mov     r10, r6
    mov     r0, sp
    ldm     r2!, {r4-r7}
    stm     r0!, {r4-r7}
    ldm     r2!, {r4-r7}
    stm     r0!, {r4-r7}
    ldr     r0, =CYCLE_COUNT
    ldr     r0, [r0]
    str     r0, [sp, #START_COUNT]
    ldm     r1, {r0-r7}
    blx     r12
    ldr     r1, =CYCLE_COUNT
    ldr     r1, [r1]
    ldr     r2, [sp, #START_COUNT]
    subs    r1, r1, r2
    add     sp, sp, #FRAME
    pop     {r4-r7}
    mov     r8, r4
    mov     r9, r5
    mov     r10, r6
    mov     r11, r7
    pop     {r4-r7, pc}
    .size trampoline, . - trampoline

    /* Timing this shows what the trampoline itself adds. */
    .global timed_call_nothing
    .type timed_call_nothing, %function
    .balign 4
timed_call_nothing:
    bx      lr
    .size timed_call_nothing, . - timed_call_nothing

    .ltorg
