/* meter.h for an ARMv7-M core with a DWT (Data Watchpoint and Trace unit), which counts cycles.
 * A family whose chips have one includes this file from its own meter.S.
 *
 * To measure the stack, meter_start fills its unused part with the word PAINT, and meter_stop
 * finds the lowest word that has changed. This is assembly so that measuring uses no stack
 * itself, and so that meter_known_loop takes the same time with every compiler. */
#define DEMCR 0xE000EDFC
#define DEMCR_TRCENA (1 << 24)
#define DWT_CTRL 0xE0001000
#define DWT_CTRL_CYCCNTENA 1
#define DWT_CYCCNT 0xE0001004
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
    ldr     r0, =stack_bottom
    mov     r1, sp
    mov     r2, #PAINT
1:  str     r2, [r0], #4
    cmp     r0, r1
    blo     1b
    ldr     r0, =DEMCR                  @ enable the counter anew: a debugger may have stopped it
    ldr     r1, [r0]
    orr     r1, r1, #DEMCR_TRCENA
    str     r1, [r0]
    ldr     r0, =DWT_CTRL
    ldr     r1, [r0]
    orr     r1, r1, #DWT_CTRL_CYCCNTENA
    str     r1, [r0]
    ldr     r0, =DWT_CYCCNT
    ldr     r1, =start_count
    ldr     r0, [r0]
    str     r0, [r1]
    bx      lr
    .size meter_start, . - meter_start

    .global meter_stop
    .type meter_stop, %function
    .balign 4
meter_stop:
    ldr     r1, =DWT_CYCCNT
    ldr     r1, [r1]
    ldr     r2, =start_count
    ldr     r2, [r2]
    subs    r1, r1, r2
    str     r1, [r0]                    @ reading->cycles
    ldr     r1, =stack_bottom
    mov     r2, sp
1:  ldr     r3, [r1]
    cmp     r3, #PAINT
    bne     2f
    adds    r1, r1, #4
    cmp     r1, r2
    blo     1b
2:  subs    r2, r2, r1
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
