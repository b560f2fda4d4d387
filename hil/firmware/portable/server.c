/* The device's side of the wire protocol: collects a frame in the work area, and answers it. */
#include "server.h"

#include "call.h"
#include "wire.h"

enum { SEQUENCE_AT = 4, LARGEST_WRITE = 64 };

typedef struct {
    const og_hil_port *port;
    uint8_t *frame;
    size_t capacity;
} server;

/* Collects the bytes of a frame, since a write can cost as much as a whole USB packet. */
typedef struct {
    const og_hil_port *port;
    size_t size;
    uint8_t bytes[LARGEST_WRITE];
} outbox;

/* CRC-32, as zlib computes it. Pass 0 to begin. */
static uint32_t crc32(uint32_t crc, const uint8_t *data, size_t size)
{
    crc = ~crc;
    for (size_t i = 0; i < size; i++) {
        crc ^= data[i];
        for (int bit = 0; bit < 8; bit++) {
            crc = crc >> 1 ^ (0xEDB88320u & (0u - (crc & 1u)));
        }
    }
    return ~crc;
}

static void flush(outbox *out)
{
    out->port->write(out->port->user, out->bytes, out->size);
    out->size = 0;
}

static void put(outbox *out, uint8_t byte)
{
    if (out->size == sizeof out->bytes) {
        flush(out);
    }
    out->bytes[out->size++] = byte;
}

static void put_escaped(outbox *out, const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (data[i] == WIRE_END || data[i] == WIRE_ESCAPE) {
            put(out, WIRE_ESCAPE);
            put(out, data[i] == WIRE_END ? WIRE_ESCAPED_END : WIRE_ESCAPED_ESCAPE);
        } else {
            put(out, data[i]);
        }
    }
}

/* Sends a frame with the sequence number of `request`. */
static void send_frame(const og_hil_port *port, const uint8_t *request, uint32_t kind,
                       const uint8_t *payload, size_t size)
{
    uint8_t header[WIRE_HEADER_SIZE], checksum[WIRE_CHECKSUM_SIZE];
    outbox out;

    store_word(header, kind);
    store_word(header + SEQUENCE_AT, load_word(request + SEQUENCE_AT));
    store_word(checksum, crc32(crc32(0, header, sizeof header), payload, size));
    out.port = port;
    out.size = 0;
    put(&out, WIRE_END); /* ends any noise that went before */
    put_escaped(&out, header, sizeof header);
    put_escaped(&out, payload, size);
    put_escaped(&out, checksum, sizeof checksum);
    put(&out, WIRE_END);
    flush(&out);
}

/* What reading the counter adds to a call. It takes the least, as an interrupt may add more. */
static uint32_t time_nothing(const og_hil_port *port)
{
    uint32_t least = UINT32_MAX;

    for (int i = 0; i < 4; i++) {
        const uint32_t start = read_cycles(port);
        const uint32_t cycles = read_cycles(port) - start;

        least = cycles < least ? cycles : least;
    }
    return least;
}

static void answer_hello(const server *s)
{
    static const char release[16] = WIRE_RELEASE;
    static const uint8_t identity[] = WIRE_IDENTITY;
    uint8_t payload[sizeof release + sizeof identity + 16];
    uint8_t *const words = payload + sizeof release + sizeof identity;
    const uint32_t longer = og_hil_time_loop(2 * WIRE_LOOP_TURNS);

    copy_bytes(payload, release, sizeof release);
    copy_bytes(payload + sizeof release, identity, sizeof identity);
    store_word(words, (uint32_t)(s->capacity - WIRE_HEADER_SIZE - WIRE_CHECKSUM_SIZE));
    store_word(words + 4, s->port->cycles != NULL);
    store_word(words + 8, time_nothing(s->port));
    store_word(words + 12, longer - og_hil_time_loop(WIRE_LOOP_TURNS));
    send_frame(s->port, s->frame, KIND_IDENTITY, payload, sizeof payload);
}

/* Watches the counter until a 24-bit one would have wrapped, which shows as a step backwards.
 * The reply has the first reading and the last two. */
static void answer_watch(const server *s)
{
    enum { MOST_READINGS = 1 << 14, TURNS_BETWEEN = 512 }; /* a turn takes over two cycles */
    const uint32_t first = read_cycles(s->port);
    uint32_t before = first, now = first;
    uint8_t payload[12];

    for (int i = 0; i < MOST_READINGS && now - first <= 1u << 24; i++) {
        for (volatile int turn = 0; turn < TURNS_BETWEEN; turn = turn + 1) {
        }
        before = now;
        now = read_cycles(s->port);
        if (now - before > INT32_MAX || (now == first && i == MOST_READINGS / 16)) {
            break; /* it went backwards, or is stuck */
        }
    }
    store_word(payload, first);
    store_word(payload + 4, before);
    store_word(payload + 8, now);
    send_frame(s->port, s->frame, KIND_RESULT, payload, sizeof payload);
}

static void answer_call(const server *s, size_t size)
{
    uint8_t *const request = s->frame + WIRE_HEADER_SIZE;
    size_t reply_size;
    const uint32_t kind =
        run_call(s->port, request, size, s->capacity - WIRE_HEADER_SIZE, &reply_size);

    send_frame(s->port, s->frame, kind, request + size, reply_size);
}

static int frame_is_sound(const server *s, size_t size)
{
    if (size < WIRE_HEADER_SIZE + WIRE_CHECKSUM_SIZE || size > s->capacity) {
        return 0;
    }
    const size_t checked = size - WIRE_CHECKSUM_SIZE;
    return crc32(0, s->frame, checked) == load_word(s->frame + checked);
}

static void answer_frame(const server *s, size_t size)
{
    if (!frame_is_sound(s, size)) {
        send_frame(s->port, s->frame, KIND_DAMAGED, NULL, 0);
        return;
    }
    /* Other kinds get no answer: a line that echoes must not start an endless exchange. */
    const uint32_t kind = load_word(s->frame);
    if (kind == KIND_HELLO) {
        answer_hello(s);
    } else if (kind == KIND_WATCH_COUNTER) {
        answer_watch(s);
    } else if (kind == KIND_CALL) {
        answer_call(s, size - WIRE_HEADER_SIZE - WIRE_CHECKSUM_SIZE);
    }
}

/* Returns the frame's size. A size past the capacity marks one that did not fit. */
static size_t receive_frame(const server *s)
{
    size_t size = 0;
    int escaped = 0;

    for (;;) {
        const uint8_t byte = s->port->read(s->port->user);

        if (byte == WIRE_END) {
            if (size > 0) {
                return size;
            }
        } else if (escaped || byte != WIRE_ESCAPE) {
            const uint8_t unescaped = byte == WIRE_ESCAPED_END ? WIRE_END : WIRE_ESCAPE;

            if (size < s->capacity) {
                s->frame[size] = escaped ? unescaped : byte;
            }
            size += size <= s->capacity;
        }
        escaped = byte == WIRE_ESCAPE;
    }
}

void og_hil_serve(const og_hil_port *port, void *work, size_t work_size)
{
    /* Room for a hello, so that the host can say that the work area is too small. */
    uint8_t last_resort[WIRE_HEADER_SIZE + WIRE_CHECKSUM_SIZE];
    const size_t misalignment = (0u - (uintptr_t)work) % 8;
    const int usable = work != NULL && work_size >= misalignment + sizeof last_resort;
    server s;

    s.port = port;
    s.frame = usable ? (uint8_t *)work + misalignment : last_resort;
    s.capacity = usable ? work_size - misalignment : sizeof last_resort;

    store_word(s.frame + SEQUENCE_AT, 0); /* no request has this number */
    send_frame(port, s.frame, KIND_STARTED, NULL, 0);
    for (;;) {
        answer_frame(&s, receive_frame(&s));
    }
}

void report_fault(const og_hil_port *port, const void *work, const uint32_t registers[4])
{
    uint8_t payload[16];

    for (int i = 0; i < 4; i++) {
        store_word(payload + 4 * i, registers[i]);
    }
    send_frame(port, work, KIND_FAULT, payload, sizeof payload);
}
