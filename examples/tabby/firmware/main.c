/* A Tabby server with one account. A request is a letter and its data:
 *
 *   S  64 bytes that seed Cymric       E  a verifier (80) and the server's key (64)
 *   C  asks for a challenge            R  the response (96); asks for the server's proof
 *
 * A reply is a status (1 byte), the cycles that the work took (4, little-endian), and any data.
 * The emulated chip has no random generator, so the entropy comes over the line. That, and an
 * enrolment that is open to anyone, is fit only for a demonstration. */
#include "board.h"
#include "cymric.h"
#include "secret.h"
#include "tabby.h"

static cymric generator;
static tabby_server state;
static uint8_t verifier[80], server_key[64];

static void reply(uint32_t status, uint32_t began, const uint8_t *data, size_t size)
{
    const uint32_t cycles = board_cycles() - began;
    const uint8_t status_byte = (uint8_t)status;

    board_write(&status_byte, 1);
    board_write((const uint8_t *)&cycles, sizeof cycles);
    board_write(data, status == TABBY_OK ? size : 0);
}

static bool entropy_from_the_line(uint8_t entropy[64])
{
    board_read(entropy, 64);
    return true;
}

static void seed(void)
{
    const bool is_seeded = cymric_seed(&generator, entropy_from_the_line, NULL, 0);
    reply(is_seeded ? TABBY_OK : TABBY_ERR_RANDOM, board_cycles(), NULL, 0);
}

static void enrol(void)
{
    board_read(verifier, sizeof verifier);
    board_read(server_key, sizeof server_key);
    wipe(&state, sizeof state);
    reply(TABBY_OK, board_cycles(), NULL, 0);
}

static void challenge(void)
{
    uint8_t random[64], message[80];
    uint32_t status = TABBY_ERR_RANDOM;

    const uint32_t began = board_cycles();
    wipe(&state, sizeof state);
    if (cymric_draw(&generator, random, sizeof random)) {
        status = tabby_server_challenge(&state, message, verifier, random);
    }
    wipe(random, sizeof random);
    reply(status, began, message, sizeof message);
}

static void finish(void)
{
    uint8_t response[96], proof[32];

    board_read(response, sizeof response);
    const uint32_t began = board_cycles();
    reply(tabby_server_finish(&state, proof, response, server_key), began, proof, sizeof proof);
}

int main(void)
{
    for (;;) {
        uint8_t letter;

        board_read(&letter, 1);
        switch (letter) {
        case 'S': seed(); break;
        case 'E': enrol(); break;
        case 'C': challenge(); break;
        case 'R': finish(); break;
        default: reply(TABBY_ERR_ARGUMENT, board_cycles(), NULL, 0);
        }
    }
}
