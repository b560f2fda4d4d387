/* The soak test: a chain of scalar multiplications, each undone by an inverse and checked. */
#ifndef SOAK_H
#define SOAK_H

#include "opaquegen/common.h"

/* The status when multiplying by the inverse does not restore the point. Outputs are then zero. */
enum { SOAK_BROKEN = 1 };

typedef struct {
    uint8_t first[32];
    uint8_t point[32];
    uint8_t product[32]; /* point is this multiple of first */
    uint8_t digest[64];
} soak_chain;

void soak_start_adapter(soak_chain *out, og_bytes seed);
int soak_rounds_adapter(soak_chain *out, const soak_chain *chain, uint32_t count);
int soak_finish_adapter(uint8_t digest[64], const soak_chain *chain);

#endif
