/* A light that obeys only someone who knows the password. Hold the button at reset to enrol. */
#include "hardware.h"
#include "packets.h"
#include "server.h"

/* Your application goes here. This one has one command: 'L' with a byte of 0 or 1 switches the
 * light, and 'L' alone only asks. Both answer with the light's state. */
void obey(struct message *answer, const struct message *command)
{
    static uint8_t lit;

    if (command->kind != 'L' || command->size > 1 || (command->size == 1 && command->data[0] > 1)) {
        refuse(answer, "malformed");
        return;
    }
    if (command->size == 1) {
        lit = command->data[0];
        light_set(lit);
    }
    accept_with(answer, &lit, 1);
}

int main(void)
{
    packets_start();
    server_start(enrolment_button_is_held());
    for (;;) {
        struct message request, reply;
        receive_request(&request);
        server_handle(&reply, &request);
        og_wipe(&request, sizeof request);
        send_reply(&reply);
    }
}
