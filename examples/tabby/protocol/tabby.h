/* Tabby's password exchange, compatible with its author's code. DO NOT DEPLOY IT: see README.md.
 *
 *   client                                   server, which stores V = vG and the salt
 *          <--- X' = xG + E, salt ---------  tabby_server_challenge
 *   tabby_client_respond
 *          ---- Y' = yG + E, proof ------->  tabby_server_finish
 *          <--- proof ---------------------
 *   tabby_client_finish
 *
 * v comes from the password, and E from V. No session key results. `random` is 64 fresh bytes from
 * cymric_draw. `server_key` is the server's public key, which both sides must already know.
 * After an error, a function's outputs are zero. */
#ifndef TABBY_H
#define TABBY_H

#include <stddef.h>
#include <stdint.h>

#include "snowshoe_formula.h"

enum {
    TABBY_OK,
    TABBY_ERR_RANDOM,   /* there are no random bytes, or they gave a zero scalar */
    TABBY_ERR_VERIFIER, /* the verifier is invalid, or Elligator has no point for it */
    TABBY_ERR_POINT,    /* the peer's point is invalid */
    TABBY_ERR_PROOF,    /* the password is wrong, or the peer is not who it should be */
    TABBY_ERR_STATE,    /* no challenge is waiting for its response */
    TABBY_ERR_ARGUMENT, /* the username or the password is empty */
    TABBY_ERR_MEMORY    /* Lyra could not have its 12 MB */
};

/* The server. Its functions do the same work whether or not they fail. Zero its state at first. */
typedef struct {
    og_snowshoe_point e, verifier;
    uint8_t x[32], challenge[64];
    uint32_t is_waiting;
} tabby_server;

uint32_t tabby_server_challenge(tabby_server *state, uint8_t challenge[80],
                                const uint8_t verifier[80], const uint8_t random[64]);

/* This wipes the state, so a challenge allows one guess. */
uint32_t tabby_server_finish(tabby_server *state, uint8_t proof[32], const uint8_t response[96],
                             const uint8_t server_key[64]);

/* The client. Only the realm may be empty. */
typedef struct {
    const uint8_t *data;
    size_t size;
} tabby_text;

typedef struct {
    tabby_text username, realm, password;
} tabby_login;

uint32_t tabby_client_enrol(uint8_t verifier[80], const tabby_login *login, const uint8_t salt[16]);

/* Send `response`, and keep `expected` secret until tabby_client_finish. */
uint32_t tabby_client_respond(uint8_t response[96], uint8_t expected[32], const tabby_login *login,
                              const uint8_t challenge[80], const uint8_t server_key[64],
                              const uint8_t random[64]);

/* This wipes `expected`. */
uint32_t tabby_client_finish(uint8_t expected[32], const uint8_t proof[32]);

#endif
