/* Password login to an STM32F4 over a serial line. Hold the button at reset to enrol. */
#include "hardware.h"
#include "server.h"
#include "startup.h"
#include "usart.h"

void session_begins(const uint8_t session_key[OG_OPAQUE_KEY_SIZE])
{
    /* Derive keys from this one, and accept only commands that they authenticate. The line itself
     * is no safer than before: anyone can take it over after a login. */
    (void)session_key;
}

int main(void)
{
    usart_init();
    const bool ready = server_start(enrolment_button_is_held());
    for (;;) {
        struct request request;
        read_request(&request);
        if (request.kind == 'E') { /* an echo, by which a client finds that the line is up */
            reply(request.data, request.size);
        } else if (ready) {
            server_handle(&request);
        } else {
            refuse("no keys");
        }
        og_wipe(&request, sizeof request);
    }
}
