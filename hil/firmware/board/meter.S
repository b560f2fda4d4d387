/* meter.h for any Cortex-M. The chip's family gives the cycle counter, in counter.h and counter.c.
 *
 * To measure the stack, meter_start fills its unused part with the word PAINT, and meter_stop
 * finds the lowest word that has changed. This is assembly so that measuring uses no stack
 * itself, and so that meter_known_loop takes the same time with every compiler. */
#include "counter.h"

#define PAINT 0xC5C5C5C5

    .syntax unified
    .thumb

    .section .bss.meter, "aw", %nobits
    .balign 4
start_count:
    .space 4

    .section .text.meter, "ax", %progbits

    .global meter_start
    .type meter_start, %function
    .balign 4
meter_start:
    push    {r0, lr}
    bl      meter_enable_counter        @ each time, since a debugger may have stopped it
    pop     {r0, r3}                    @ r3 = the return address
    ldr     r0, =stack_bottom
    mov     r1, sp
    ldr     r2, =PAINT
1:  stm     r0!, {r2}
    cmp     r0, r1
    blo     1b
    ldr     r0, =CYCLE_COUNT
    ldr     r1, =start_count
    ldr     r0, [r0]
    str     r0, [r1]
    bx      r3
    .size meter_start, . - meter_start

    .global meter_stop
    .type meter_stop, %function
    .balign 4
meter_stop:
    ldr     r1, =CYCLE_COUNT
    ldr     r1, [r1]
    ldr     r2, =start_count
    ldr     r2, [r2]
    subs    r1, r1, r2
    str     r1, [r0]                    @ reading->cycles
    ldr     r1, =stack_bottom
    ldr     r2, =PAINT
    mov     r12, sp
1:  ldr     r3, [r1]
    cmp     r3, r2
    bne     2f
    adds    r1, r1, #4
    cmp     r1, r12
    blo     1b
2:  mov     r2, sp
    subs    r2, r2, r1
    str     r2, [r0, #4]                @ reading->stack
    bx      lr
    .size meter_stop, . - meter_stop

    .global meter_known_loop
    .type meter_known_loop, %function
    .balign 4
meter_known_loop:
1:  subs    r0, r0, #1
    bne     1b
    bx      lr
    .size meter_known_loop, . - meter_known_loop

    .ltorg
