#include "messages.h"

#include <stdbool.h>
#include <string.h>

#include "crc32.h"
#include "packets.h"

enum {
    /* A frame is a request's number, the kind, the data and a CRC-32 of those three. */
    NUMBER_SIZE = 4,
    HEADER_SIZE = NUMBER_SIZE + 1,
    CRC_SIZE = 4,
    /* A packet is one byte for its index in the frame, then the next piece of the frame. */
    PIECE_SIZE = PACKET_SIZE - 1,
    LAST_PACKET = 0x80, /* added to the index */
};

struct frame {
    size_t size;
    uint8_t bytes[HEADER_SIZE + OG_OPAQUE_KE2_SIZE + CRC_SIZE];
};

static uint8_t request_number[NUMBER_SIZE];
static struct frame last_reply;

static void write_crc(uint8_t out[CRC_SIZE], const uint8_t *bytes, size_t size)
{
    const uint32_t crc = crc32(bytes, size);
    for (int i = 0; i < CRC_SIZE; i++) {
        out[i] = (uint8_t)(crc >> 8 * i);
    }
}

static bool is_intact(const struct frame *frame)
{
    uint8_t crc[CRC_SIZE];
    if (frame->size < HEADER_SIZE + CRC_SIZE) {
        return false;
    }
    write_crc(crc, frame->bytes, frame->size - CRC_SIZE);
    return memcmp(crc, frame->bytes + frame->size - CRC_SIZE, CRC_SIZE) == 0;
}

/* Waits for an intact frame. A damaged one gets no answer, and the client then sends it again. */
static void receive_frame(struct frame *frame)
{
    uint8_t packet[PACKET_SIZE];
    bool complete = false;

    frame->size = 0;
    while (!complete) {
        const size_t piece_size = packet_receive(packet) - 1;
        const size_t offset = (size_t)(packet[0] % LAST_PACKET) * PIECE_SIZE;
        if (offset == 0) {
            frame->size = 0;
        }
        if (offset == frame->size && piece_size <= sizeof frame->bytes - offset) {
            memcpy(frame->bytes + offset, packet + 1, piece_size);
            frame->size += piece_size;
            complete = packet[0] >= LAST_PACKET && is_intact(frame);
        }
    }
    og_wipe(packet, sizeof packet);
}

static void send_frame(const struct frame *frame)
{
    for (size_t offset = 0; offset < frame->size; offset += PIECE_SIZE) {
        const bool last = frame->size - offset <= PIECE_SIZE;
        const size_t piece_size = last ? frame->size - offset : PIECE_SIZE;
        uint8_t packet[PACKET_SIZE];
        packet[0] = (uint8_t)(offset / PIECE_SIZE + (last ? LAST_PACKET : 0));
        memcpy(packet + 1, frame->bytes + offset, piece_size);
        packet_send(packet, 1 + piece_size);
    }
}

void receive_request(struct message *request)
{
    struct frame frame;

    receive_frame(&frame);
    while (last_reply.size != 0 && memcmp(frame.bytes, request_number, NUMBER_SIZE) == 0) {
        og_wipe(&frame, sizeof frame);
        send_frame(&last_reply);
        receive_frame(&frame);
    }
    memcpy(request_number, frame.bytes, NUMBER_SIZE);
    request->kind = frame.bytes[NUMBER_SIZE];
    request->size = frame.size - HEADER_SIZE - CRC_SIZE;
    memcpy(request->data, frame.bytes + HEADER_SIZE, request->size);
    og_wipe(&frame, sizeof frame);
}

void send_reply(const struct message *reply)
{
    const size_t size = HEADER_SIZE + reply->size;
    memcpy(last_reply.bytes, request_number, NUMBER_SIZE);
    last_reply.bytes[NUMBER_SIZE] = reply->kind;
    memcpy(last_reply.bytes + HEADER_SIZE, reply->data, reply->size);
    write_crc(last_reply.bytes + size, last_reply.bytes, size);
    last_reply.size = size + CRC_SIZE;
    send_frame(&last_reply);
}

void accept_with(struct message *reply, const uint8_t *data, size_t size)
{
    reply->kind = '+';
    reply->size = size;
    if (size != 0) {
        memcpy(reply->data, data, size);
    }
}

void refuse(struct message *reply, const char *reason)
{
    reply->kind = '-';
    reply->size = strlen(reason);
    memcpy(reply->data, reason, reply->size);
}
