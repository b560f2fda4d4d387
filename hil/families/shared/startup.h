/* The interface between the start-up code and the program. The program defines main. */
#ifndef STARTUP_H
#define STARTUP_H

int main(void);

/* Runs on any fault. The default one resets the chip; a program may define its own. */
void fault_handler(void);

__attribute__((noreturn)) void reset_chip(void);

/* Call this in the body of a polling loop. A real core ignores the instruction. The emulator
 * takes it to mean that the program is idle until more input arrives. */
static inline void spin(void)
{
    __asm__ volatile("yield" ::: "memory");
}

#endif
