#include "call.h"

#include "wire.h"

enum { REPLY_HEADER_SIZE = 12 };

uint32_t load_word(const uint8_t bytes[4])
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

void store_word(uint8_t bytes[4], uint32_t word)
{
    for (int i = 0; i < 4; i++) {
        bytes[i] = (uint8_t)(word >> 8 * i);
    }
}

/* These two store through volatile pointers, or a compiler might call memcpy and memset. */
void copy_bytes(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
}

void fill_bytes(void *to, uint8_t value, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((volatile uint8_t *)to)[i] = value;
    }
}

static int has_room(call *c, const buffer *in, size_t size)
{
    if (!c->refused && size > in->size - in->used) {
        c->refused = 1;
        c->out_of_room = in == &c->reply;
    }
    return !c->refused;
}

void require_stack(call *c, size_t size)
{
#ifdef OG_HIL_OWN_FIRMWARE
    extern uint32_t stack_bottom[];

    if (!c->refused && (uintptr_t)&size - (uintptr_t)stack_bottom < size) {
        c->refused = c->out_of_room = 1;
    }
#else
    (void)c, (void)size;
#endif
}

static uint8_t *claim(call *c, buffer *from, size_t size)
{
    if (!has_room(c, from, size)) {
        return NULL;
    }
    from->used += size;
    return from->data + from->used - size;
}

/* A field's data has `shift` bytes before it, and one to four after it, up to a word boundary. */
static size_t padded_size(const call *c, size_t size)
{
    return size > WIRE_HOSTED_MEMORY ? SIZE_MAX : (c->shift + size) / 4 * 4 + 4;
}

og_bytes take_bytes(call *c)
{
    const size_t size = take_number(c);
    const uint8_t *const padded = claim(c, &c->request, padded_size(c, size));
    og_bytes field;

    field.size = padded ? size : 0;
    field.data = field.size ? padded + c->shift : NULL;
    return field;
}

const void *take_fixed(call *c, size_t size)
{
    const og_bytes field = take_bytes(c);

    c->refused |= field.size != size;
    return field.data;
}

void take_array(call *c, uint8_t *array, size_t size)
{
    const void *const bytes = take_fixed(c, size);

    if (!c->refused) {
        copy_bytes(array, bytes, size);
    }
}

uint32_t take_number(call *c)
{
    const uint8_t *const bytes = claim(c, &c->request, 4);

    return bytes ? load_word(bytes) : 0;
}

void take_words(call *c, uint32_t *words, size_t count)
{
    const uint8_t *const bytes = take_fixed(c, 4 * count);

    for (size_t i = 0; i < count && !c->refused; i++) {
        words[i] = load_word(bytes + 4 * i);
    }
}

void take_state(call *c, void *state, size_t size)
{
    const og_bytes field = take_bytes(c);

    if (field.size == size) {
        copy_bytes(state, field.data, size);
    } else if (field.size == 1) {
        fill_bytes(state, field.data[0], size);
    } else {
        c->refused = 1;
    }
}

static int draw_from_tape(void *user, uint8_t *out, size_t size)
{
    og_bytes *const tape = user;

    if (size > tape->size) {
        fill_bytes(out, WIRE_FILL, size); /* a failing source may leave anything behind */
        return 1;
    }
    copy_bytes(out, tape->data, size);
    tape->data += size;
    tape->size -= size;
    return 0;
}

og_random take_random(call *c)
{
    og_random random;

    random.fill = take_number(c) ? draw_from_tape : NULL;
    random.user = &c->tape;
    c->tape = take_bytes(c);
    return random;
}

void *give_room(call *c, size_t size)
{
    uint8_t *const header = claim(c, &c->reply, 4);
    uint8_t *const padded = claim(c, &c->reply, padded_size(c, size));

    if (!padded) {
        return NULL;
    }
    store_word(header, (uint32_t)size);
    fill_bytes(padded, WIRE_FILL, padded_size(c, size));
    return padded + c->shift;
}

void give_bytes(call *c, const void *data, size_t size)
{
    void *const room = give_room(c, size);

    if (room) {
        copy_bytes(room, data, size);
    }
}

void give_words(call *c, const uint32_t *words, size_t count)
{
    uint8_t *const room = give_room(c, 4 * count);

    for (size_t i = 0; room && i < count; i++) {
        store_word(room + 4 * i, words[i]);
    }
}

void *borrow(call *c, size_t size)
{
    /* The end of the reply's buffer is 8-aligned, and stays so. */
    if (!has_room(c, &c->reply, size) || !has_room(c, &c->reply, (size + 7) / 8 * 8)) {
        return NULL;
    }
    c->reply.size -= (size + 7) / 8 * 8;
    return c->reply.data + c->reply.size;
}

uint32_t run_call(const og_hil_port *port, uint8_t *memory, size_t size, size_t capacity,
                  size_t *reply_size)
{
    static const uint8_t identity[] = WIRE_IDENTITY;
    const size_t end = capacity / 8 * 8;
    call c;

    fill_bytes(&c, 0, sizeof c);
    c.port = port;
    c.request.data = memory;
    c.request.size = size;
    c.reply.data = memory + size;
    c.reply.size = end > size ? end - size : 0;
    *reply_size = 0;

    /* Checked on every call, since a board can be flashed again in the middle of a run. */
    const int meant_for_us = take_number(&c) == load_word(identity);
    const uint32_t number = take_number(&c);
    c.shift = take_number(&c) % 4;
    if (c.refused || !meant_for_us || number >= operation_count || size % 4 != 0) {
        return KIND_REFUSED;
    }
    claim(&c, &c.reply, REPLY_HEADER_SIZE);
    operations[number](&c);
    if (c.out_of_room || c.reply.used > WIRE_LARGEST_REPLY) {
        return KIND_NO_ROOM;
    }
    if (c.refused) {
        return KIND_REFUSED;
    }
    store_word(c.reply.data, (uint32_t)c.status);
    store_word(c.reply.data + 4, c.cycles);
    store_word(c.reply.data + 8, c.stack);
    *reply_size = c.reply.used;
    return KIND_RESULT;
}
