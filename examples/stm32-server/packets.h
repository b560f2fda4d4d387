/* The link. It carries packets of up to 20 bytes, as a BLE characteristic does, and may lose or
 * damage them. lines.c implements it on a serial line; replace that file to use a radio. */
#ifndef PACKETS_H
#define PACKETS_H

#include <stddef.h>
#include <stdint.h>

enum { PACKET_SIZE = 20 };

void packets_start(void);

/* Waits for a packet, and returns its size, which is at least 1. */
size_t packet_receive(uint8_t packet[PACKET_SIZE]);

void packet_send(const uint8_t *packet, size_t size);

#endif
