#include "signature_adapters.h"

#include "og_ml_dsa.h"
#include "signature_stream.h"

const og_source *take_source(call *c)
{
    const og_bytes sent = take_bytes(c);
    const uint32_t repeat_at = take_number(c), repeats = take_number(c);
    const uint32_t left_at_failure = take_number(c), has_callback = take_number(c);
    const int is_repeating = repeat_at >= STREAM_PERIOD && repeat_at <= sent.size;
    og_source *const source = borrow(c, sizeof *source);
    byte_stream *const stream = borrow(c, sizeof *stream);

    if (c->refused) {
        return NULL;
    }
    stream->next = sent.data;
    stream->repeat_at = is_repeating ? sent.data + repeat_at : NULL;
    stream->repeats = is_repeating ? repeats : 0;
    stream->left = sent.size + STREAM_PERIOD * stream->repeats;
    stream->left_at_failure = left_at_failure;
    source->read = has_callback ? read_stream : NULL;
    source->user = stream;
    source->size = stream->left;
    return source;
}

int ml_dsa_44_verify_internal_adapter(const uint8_t key_hash[64], const og_source *key,
                                      const og_source *signature, const og_source *message)
{
    return og_ml_dsa_44_verify_internal(key_hash, key, signature, message, NULL);
}

int ml_dsa_65_verify_internal_adapter(const uint8_t key_hash[64], const og_source *key,
                                      const og_source *signature, const og_source *message)
{
    return og_ml_dsa_65_verify_internal(key_hash, key, signature, message, NULL);
}
