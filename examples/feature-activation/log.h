/* The grants that were accepted. The newest says which features are on. */
#ifndef LOG_H
#define LOG_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint16_t number;   /* each grant must have a higher one than the last; 0 before the first */
    uint16_t features; /* one bit for each */
} licence;

licence log_newest(void);

/* Returns false if the log is full, or the storage did not take it. */
bool log_append(licence next);

#endif
