/* The og_source of tests and benchmarks. hil/suites/signature/sources.py describes its input. */
#ifndef SIGNATURE_STREAM_H
#define SIGNATURE_STREAM_H

#include "opaquegen/signature.h"

enum { STREAM_PERIOD = 45 };

typedef struct {
    const uint8_t *next;
    const uint8_t *repeat_at; /* on reaching this, it goes back by one period */
    size_t repeats;           /* how many more times it does so */
    size_t left;
    size_t left_at_failure; /* one read fails: the first that would leave fewer bytes than this */
} byte_stream;

/* A read that fails on purpose still gives its bytes, so that ignoring the failure shows. */
static inline int read_stream(void *user, uint8_t *out, size_t size)
{
    byte_stream *const stream = user;
    const uint8_t *next = stream->next, *const repeat_at = stream->repeat_at;

    if (size == 0 || size > stream->left) {
        return 1;
    }
    for (size_t i = 0; i < size; i++) {
        if (next == repeat_at && stream->repeats > 0) {
            next -= STREAM_PERIOD;
            stream->repeats--;
        }
        out[i] = *next++;
    }
    stream->next = next;
    stream->left -= size;
    if (stream->left < stream->left_at_failure) {
        stream->left_at_failure = 0;
        return 1;
    }
    return 0;
}

#endif
