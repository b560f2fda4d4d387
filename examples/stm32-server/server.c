#include "server.h"

#include <string.h>

#include "hardware.h"
#include "store.h"

enum { MAX_ATTEMPTS = 5 };

static const uint8_t CONTEXT[] = "opaquegen stm32-server example";
static const og_opaque_config config = {
    .random = {random_fill, NULL},
    .context = {CONTEXT, sizeof CONTEXT - 1},
};

static struct store store;
static og_opaque_server_state login;
static enum { CLOSED, AWAITING_REQUEST, AWAITING_RECORD } enrolment;
static uint8_t enrolling_name[NAME_SIZE];

static bool make_keys(void)
{
    og_wipe(&store, sizeof store);
    if (og_opaque_server_keygen(&store.keys, &config) != OG_OK ||
        og_opaque_server_fake_record(store.fake_record, &config) != OG_OK) {
        return false;
    }
    /* Until someone enrols, the account has the fake record, which matches no password. */
    memcpy(store.account.record, store.fake_record, sizeof store.fake_record);
    return store_save(&store);
}

bool server_start(bool enrolling)
{
    const enum store_status status = store_load(&store);
    enrolment = enrolling ? AWAITING_REQUEST : CLOSED;
    /* Only someone who holds the button may replace a damaged store. */
    return status == STORE_LOADED || ((status == STORE_BLANK || enrolling) && make_keys());
}

static og_bytes name_in(const struct request *request)
{
    return (og_bytes){request->data, NAME_SIZE};
}

static og_bytes after_name(const struct request *request)
{
    return (og_bytes){request->data + NAME_SIZE, request->size - NAME_SIZE};
}

static void start_registration(const struct request *request)
{
    uint8_t response[OG_OPAQUE_RESPONSE_SIZE];
    /* A registration response lets its receiver test one password, and the attempt counter never
     * sees that. So registration is answered only during enrolment. */
    if (enrolment == CLOSED) {
        refuse("not enrolling");
    } else if (request->size < NAME_SIZE ||
               og_opaque_server_register_start(response, after_name(request), name_in(request),
                                               &store.keys) != OG_OK) {
        refuse("malformed");
    } else {
        memcpy(enrolling_name, request->data, NAME_SIZE);
        enrolment = AWAITING_RECORD;
        reply(response, sizeof response);
    }
}

static void finish_registration(const struct request *request)
{
    if (enrolment != AWAITING_RECORD) {
        refuse("not enrolling");
        return;
    }
    if (og_opaque_server_register_finish((og_bytes){request->data, request->size}) != OG_OK) {
        refuse("malformed");
        return;
    }
    enrolment = CLOSED;
    memcpy(store.account.name, enrolling_name, NAME_SIZE);
    memcpy(store.account.record, request->data, OG_OPAQUE_RECORD_SIZE);
    store.attempts = 0;
    if (store_save(&store)) {
        reply(NULL, 0);
    } else {
        refuse("storage failed");
    }
}

/* Copies the account's record if the name is the account's, and the fake record otherwise. Both
 * cases take the same time, so that timing does not reveal the name. */
static void look_up(uint8_t record[OG_OPAQUE_RECORD_SIZE], const uint8_t name[NAME_SIZE])
{
    uint32_t difference = 0;
    for (size_t i = 0; i < NAME_SIZE; i++) {
        difference |= (uint32_t)(name[i] ^ store.account.name[i]);
    }
    /* Volatile, or the compiler may turn the selection back into a branch. */
    const volatile uint8_t known = (uint8_t)((difference - 1) >> 8);
    for (size_t i = 0; i < OG_OPAQUE_RECORD_SIZE; i++) {
        record[i] = (uint8_t)((store.account.record[i] & known) | (store.fake_record[i] & ~known));
    }
}

static void send_ke2(const struct request *request)
{
    uint8_t record[OG_OPAQUE_RECORD_SIZE], ke2[OG_OPAQUE_KE2_SIZE];
    look_up(record, request->data);
    const int status =
        og_opaque_server_login_start(&login, ke2, after_name(request),
                                     (og_bytes){record, sizeof record}, name_in(request),
                                     &store.keys, &config);
    og_wipe(record, sizeof record);
    if (status == OG_OK) {
        reply(ke2, sizeof ke2);
    } else {
        refuse(status == OG_ERR_RANDOM ? "random source failed" : "malformed");
    }
}

static void start_login(const struct request *request)
{
    if (request->size != NAME_SIZE + OG_OPAQUE_KE1_SIZE) {
        refuse("malformed");
        return;
    }
    enrolment = CLOSED;
    if (store.attempts >= MAX_ATTEMPTS) {
        refuse("locked");
        return;
    }
    /* KE2 tells the client whether its password was right, so the attempt is counted and saved
     * before KE2 is computed. All names share one count, so that a lockout does not reveal which
     * name is real. */
    store.attempts++;
    if (store_save(&store)) {
        send_ke2(request);
    } else {
        refuse("storage failed");
    }
}

static void finish_login(const struct request *request)
{
    uint8_t session_key[OG_OPAQUE_KEY_SIZE];
    const og_bytes ke3 = {request->data, request->size};
    if (og_opaque_server_login_finish(&login, session_key, ke3) != OG_OK) {
        refuse("denied");
        return;
    }
    store.attempts = 0;
    (void)store_save(&store); /* a failure leaves the stored count too high, which is safe */
    reply(NULL, 0);
    session_begins(session_key);
    og_wipe(session_key, sizeof session_key);
}

void server_handle(const struct request *request)
{
    if (request->kind == 'F') {
        finish_login(request);
        return;
    }
    og_wipe(&login, sizeof login); /* any other request abandons the login in progress */
    switch (request->kind) {
    case 'R':
        start_registration(request);
        break;
    case 'U':
        finish_registration(request);
        break;
    case 'L':
        start_login(request);
        break;
    default:
        refuse("malformed");
    }
}
