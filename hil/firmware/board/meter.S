/* What only opaquegen's own firmware can measure, on any Cortex-M: see OG_HIL_OWN_FIRMWARE in
 * portable/call.h. The chip's family gives the cycle counter, in counter.h and counter.c.
 *
 * og_hil_paint_stack fills the unused part of the stack with the word PAINT, and og_hil_stack_used
 * finds the lowest word that has changed. This is assembly so that measuring uses no stack
 * itself, and so that og_hil_time_loop takes the same time with every compiler. */
#include "counter.h"

#define PAINT 0xC5C5C5C5

    .syntax unified
    .thumb
    .section .text.meter, "ax", %progbits

    .global meter_read_counter
    .type meter_read_counter, %function
    .balign 4
meter_read_counter:
    ldr     r0, =CYCLE_COUNT
    ldr     r0, [r0]
    bx      lr
    .size meter_read_counter, . - meter_read_counter

    .global og_hil_paint_stack
    .type og_hil_paint_stack, %function
    .balign 4
og_hil_paint_stack:
    push    {r0, lr}
    bl      meter_enable_counter
    pop     {r0, r3}                    @ r3 = the return address
    ldr     r0, =stack_bottom
    mov     r1, sp
    ldr     r2, =PAINT
1:  stm     r0!, {r2}
    cmp     r0, r1
    blo     1b
    bx      r3
    .size og_hil_paint_stack, . - og_hil_paint_stack

    .global og_hil_stack_used
    .type og_hil_stack_used, %function
    .balign 4
og_hil_stack_used:
    ldr     r1, =stack_bottom
    ldr     r2, =PAINT
    mov     r0, sp
1:  ldr     r3, [r1]
    cmp     r3, r2
    bne     2f
    adds    r1, r1, #4
    cmp     r1, r0
    blo     1b
2:  subs    r0, r0, r1
    bx      lr
    .size og_hil_stack_used, . - og_hil_stack_used

    .global og_hil_time_loop
    .type og_hil_time_loop, %function
    .balign 4
og_hil_time_loop:
    push    {r0, lr}
    bl      meter_enable_counter
    pop     {r0, r3}                    @ r0 = turns, r3 = the return address
    ldr     r1, =CYCLE_COUNT
    ldr     r2, [r1]
    .balign 4
1:  subs    r0, r0, #1
    bne     1b
    ldr     r0, [r1]
    subs    r0, r0, r2
    bx      r3
    .size og_hil_time_loop, . - og_hil_time_loop

    .ltorg
