/* What switches.py inserts into a tree's C. The compiler includes this file first. */
#ifndef SWITCHES_H
#define SWITCHES_H

enum { MOST_MUTANTS = 1 << 15 };

extern unsigned mutant, mutated_site; /* 0 while the original code runs */
extern _Bool site_reached[MOST_MUTANTS];

#define MUTATED_SITE(site) (site_reached[site] = 1, mutated_site == (site))

/* The linker gathers these into one array, even from inside functions. */
typedef struct {
    unsigned long mutant;
    char *byte;
} mutable_byte;

#define MUTABLE_BYTE(number, table, offset)                                                  \
    static mutable_byte mutable_byte_##number __attribute__((used, section("mutable_bytes"))) = \
        {number, (char *)&table + (offset)}

#endif
