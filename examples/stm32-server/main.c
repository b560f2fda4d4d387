/* Password login to an STM32F4 over a serial line. Hold the button at reset to enrol. */
#include "hardware.h"
#include "server.h"
#include "startup.h"
#include "usart.h"

void session_begins(const uint8_t session_key[OG_OPAQUE_KEY_SIZE])
{
    /* Your application starts here. Derive keys from the session key, and accept only commands
     * that they authenticate. A login does not protect the serial line itself: anyone can send on
     * it afterwards. */
    (void)session_key;
}

int main(void)
{
    usart_init();
    const bool ready = server_start(enrolment_button_is_held());
    for (;;) {
        struct request request;
        read_request(&request);
        if (request.kind == 'E') { /* echo, so that a client can check the connection */
            reply(request.data, request.size);
        } else if (ready) {
            server_handle(&request);
        } else {
            refuse("no keys");
        }
        og_wipe(&request, sizeof request);
    }
}
