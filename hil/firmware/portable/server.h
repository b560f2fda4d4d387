/* The device's side of the wire protocol: takes bytes, and answers each whole frame. */
#ifndef SERVER_H
#define SERVER_H

#include <stddef.h>
#include <stdint.h>

/* Announces a fresh start. `memory`, 8-aligned, will hold a request and its work area. */
void server_start(uint8_t *memory, size_t size, void (*put)(uint8_t byte));

void server_receive(uint8_t byte);

void server_report_fault(uint32_t pc, uint32_t lr, uint32_t cause, uint32_t address);

#endif
