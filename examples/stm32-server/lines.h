/* The serial protocol. A request is a letter, then bytes in lower-case hexadecimal, then "\n". A
 * reply is "+" and bytes, or "-" and a reason. A "\n" always ends a request, so after lost bytes
 * the client can send one to start again. */
#ifndef LINES_H
#define LINES_H

#include "opaquegen/opaque.h"

struct request {
    char kind; /* 0 if the line was malformed or too long */
    size_t size;
    uint8_t data[OG_OPAQUE_RECORD_SIZE];
};

void read_request(struct request *request);
void reply(const uint8_t *data, size_t size);
void refuse(const char *reason);

#endif
