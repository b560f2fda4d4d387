/* Switches features on when it is sent a grant: a message that the issuer signed with ML-DSA-44,
 * for this one device. The device holds no secret, only a hash of the issuer's public key. */
#include <string.h>

#include "hardware.h"
#include "issuer.h"
#include "line.h"
#include "log.h"
#include "opaquegen/signature.h"
#include "usart.h"

/* A grant is a serial number, and then a licence's two numbers, each with its high byte first. */
enum { NUMBER_AT = SERIAL_NUMBER_SIZE, FEATURES_AT = NUMBER_AT + 2, GRANT_SIZE = FEATURES_AT + 2 };

/* It keeps anything else that the issuer signs from being taken for a grant. */
static const uint8_t context[] = "feature grant 1";

/* Keeps a copy of the grant as the verifier reads it. `user` points at where the next byte goes. */
static int read_grant(void *user, uint8_t *out, size_t size)
{
    uint8_t **const copy = user;

    if (ask_for_bytes(NULL, out, size) != 0) {
        return -1;
    }
    memcpy(*copy, out, size);
    *copy += size;
    return 0;
}

/* All three sources are the one serial line. The host sends them in the order of signature.h. */
static int receive_signed(uint8_t grant[GRANT_SIZE])
{
    uint8_t *copy = grant;
    const og_source message = {read_grant, &copy, GRANT_SIZE};
    const og_source signature = {ask_for_bytes, NULL, OG_ML_DSA_44_SIGNATURE_SIZE};
    const og_source key = {ask_for_bytes, NULL, OG_ML_DSA_44_KEY_SIZE};

    return og_ml_dsa_44_verify(issuer_key_hash, &key, &signature, &message,
                               (og_bytes){context, sizeof context - 1});
}

static const char *take_grant(void)
{
    uint8_t grant[GRANT_SIZE], serial_number[SERIAL_NUMBER_SIZE];
    const int status = receive_signed(grant);

    if (status != OG_OK) {
        return status == OG_ERR_AUTH ? "refused: the issuer did not sign this\n"
                                     : "refused: the transfer broke off\n";
    }
    /* Only now may the grant be believed. */
    const licence next = {.number = (uint16_t)(grant[NUMBER_AT] << 8 | grant[NUMBER_AT + 1]),
                          .features = (uint16_t)(grant[FEATURES_AT] << 8 | grant[FEATURES_AT + 1])};

    read_serial_number(serial_number);
    if (memcmp(grant, serial_number, sizeof serial_number) != 0) {
        return "refused: it is for another device\n";
    }
    if (next.number <= log_newest().number) {
        return "refused: it is not newer than the last grant\n";
    }
    return log_append(next) ? "accepted\n" : "refused: it could not be stored\n";
}

/* Your application would ask log_newest().features what it may do. This one only reports it. */
static void send_status(void)
{
    const licence now = log_newest();
    uint8_t serial_number[SERIAL_NUMBER_SIZE];

    read_serial_number(serial_number);
    send_text("serial ");
    send_hex(serial_number, sizeof serial_number);
    send_text(" number ");
    send_number(now.number);
    send_text(" features ");
    send_number(now.features);
    send_text("\n");
}

int main(void)
{
    usart_init();
    for (;;) {
        const uint8_t command = usart_get();

        if (command == 'S') {
            send_status();
        } else if (command == 'G') {
            send_text(take_grant());
        }
    }
}
