/* The steps that both sides take. None of them branches. */
#ifndef EXCHANGE_H
#define EXCHANGE_H

#include "order_formula.h"
#include "secret.h"
#include "tabby.h"

static inline uint32_t is_ok(uint32_t status)
{
    return (status - 1) >> 31;
}

/* Keeps the first error: gives `error` if all was well so far but the bit `holds` is clear. */
static inline uint32_t require(uint32_t status, uint32_t holds, uint32_t error)
{
    return status | (error & mask_of(is_ok(status) & ~holds));
}

/* E, from V and half of the salt. Returns 0 if there is no such point, and else 1. */
uint32_t masking_point(og_snowshoe_point *e, const uint8_t verifier[80]);

/* kG + E. */
void mask(uint8_t masked[64], const uint8_t k[32], const og_snowshoe_point *e);

/* 4(P - E), for the peer's point P. Returns 0 if that is invalid, and else 1. */
uint32_t unmask(og_snowshoe_point *out, const uint8_t masked[64], const og_snowshoe_point *e);

/* h = H(X', Y') modulo q. */
void binding_scalar(uint8_t h[32], const uint8_t x_masked[64], const uint8_t y_masked[64]);

/* The client's proof, and then the server's. */
void proofs(uint8_t both[64], const og_snowshoe_point *e, const uint8_t x_masked[64],
            const uint8_t y_masked[64], const uint8_t server_key[64], const og_snowshoe_point *z);

#endif
