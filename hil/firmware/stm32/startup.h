/* What the start-up code offers, and what it asks of the program. */
#ifndef STARTUP_H
#define STARTUP_H

int main(void);

/* Entered on any fault. Unless the program defines its own, it resets the chip. */
void fault_handler(void);

__attribute__((noreturn)) void reset_chip(void);

#endif
