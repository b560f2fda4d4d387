#include "server.h"

#include "call.h"
#include "meter.h"
#include "wire.h"

static void (*put_byte)(uint8_t byte);

/* The frame that is arriving. A size past the capacity marks one that did not fit. */
static uint8_t *frame;
static size_t frame_capacity, frame_size;
static int escaped;

/* The number of the last undamaged frame, so that a fault can name the request that caused it. */
static uint32_t sequence;

static uint32_t reply_words[WIRE_REPLY_CAPACITY / 4];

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

static void put_escaped(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (data[i] == WIRE_END || data[i] == WIRE_ESCAPE) {
            put_byte(WIRE_ESCAPE);
            put_byte(data[i] == WIRE_END ? WIRE_ESCAPED_END : WIRE_ESCAPED_ESCAPE);
        } else {
            put_byte(data[i]);
        }
    }
}

static void send_frame(uint32_t kind, const uint8_t *payload, size_t size)
{
    uint8_t header[WIRE_HEADER_SIZE], checksum[WIRE_CHECKSUM_SIZE];

    store_word(header, kind);
    store_word(header + 4, sequence);
    store_word(checksum, crc32(crc32(0, header, sizeof header), payload, size));
    put_byte(WIRE_END); /* ends any noise that went before */
    put_escaped(header, sizeof header);
    put_escaped(payload, size);
    put_escaped(checksum, sizeof checksum);
    put_byte(WIRE_END);
}

/* Never inlined, so that two timings run the same code and differ only in their turns. */
__attribute__((noinline)) static uint32_t time_known_loop(uint32_t turns)
{
    meter_reading reading;

    meter_start();
    meter_known_loop(turns);
    meter_stop(&reading);
    return reading.cycles;
}

static uint32_t time_nothing(void)
{
    meter_reading reading;

    meter_start();
    meter_stop(&reading);
    return reading.cycles;
}

static void answer_hello(void)
{
    static const uint8_t identity[] = WIRE_IDENTITY;
    const uint32_t longer = time_known_loop(2 * WIRE_LOOP_TURNS);
    uint8_t payload[12 + sizeof identity];

    store_word(payload, (uint32_t)(frame_capacity - WIRE_HEADER_SIZE - WIRE_CHECKSUM_SIZE));
    store_word(payload + 4, time_nothing());
    store_word(payload + 8, longer - time_known_loop(WIRE_LOOP_TURNS));
    copy_bytes(payload + 12, identity, sizeof identity);
    send_frame(KIND_IDENTITY, payload, sizeof payload);
}

static void answer_call(size_t size)
{
    uint8_t *const reply = (uint8_t *)reply_words;
    const size_t reply_size =
        run_call(frame + WIRE_HEADER_SIZE, size, frame_capacity - WIRE_HEADER_SIZE, reply);

    send_frame(reply_size ? KIND_RESULT : KIND_REFUSED, reply, reply_size);
}

static int frame_is_sound(void)
{
    if (frame_size < WIRE_HEADER_SIZE + WIRE_CHECKSUM_SIZE || frame_size > frame_capacity) {
        return 0;
    }
    const size_t checked = frame_size - WIRE_CHECKSUM_SIZE;
    return crc32(0, frame, checked) == load_word(frame + checked);
}

static void answer_frame(void)
{
    if (!frame_is_sound()) {
        send_frame(KIND_DAMAGED, NULL, 0);
        return;
    }
    /* Other kinds get no answer: a line that echoes must not start an endless exchange. */
    const uint32_t kind = load_word(frame);
    sequence = load_word(frame + 4);
    if (kind == KIND_HELLO) {
        answer_hello();
    } else if (kind == KIND_CALL) {
        answer_call(frame_size - WIRE_HEADER_SIZE - WIRE_CHECKSUM_SIZE);
    }
}

static void append(uint8_t byte)
{
    if (frame_size < frame_capacity) {
        frame[frame_size] = byte;
    }
    if (frame_size <= frame_capacity) {
        frame_size++;
    }
}

void server_start(uint8_t *memory, size_t size, void (*put)(uint8_t byte))
{
    frame = memory;
    frame_capacity = size;
    put_byte = put;
    send_frame(KIND_STARTED, NULL, 0);
}

void server_receive(uint8_t byte)
{
    if (byte == WIRE_END) {
        if (frame_size > 0) {
            answer_frame();
        }
        frame_size = 0;
    } else if (escaped) {
        append(byte == WIRE_ESCAPED_END ? WIRE_END : WIRE_ESCAPE);
    } else if (byte != WIRE_ESCAPE) {
        append(byte);
    }
    escaped = byte == WIRE_ESCAPE;
}

void server_report_fault(uint32_t pc, uint32_t lr, uint32_t cause, uint32_t address)
{
    uint8_t payload[16];

    store_word(payload, pc);
    store_word(payload + 4, lr);
    store_word(payload + 8, cause);
    store_word(payload + 12, address);
    if (put_byte) { /* else the fault came before the link was up */
        send_frame(KIND_FAULT, payload, sizeof payload);
    }
}
