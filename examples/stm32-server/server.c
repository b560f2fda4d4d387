#include "server.h"

#include <string.h>

#include "hardware.h"
#include "session.h"
#include "store.h"

enum { MAX_ATTEMPTS = 5 };

/* The context is empty, because @serenity-kit/opaque cannot set one. */
static const og_opaque_config config = {.random = {random_fill, NULL}};

static struct store store;
static bool has_keys, enrolment_is_open;
static og_opaque_server_state login;

/* The registration that awaits its record: an enrolment, or a change of password. */
static struct {
    bool begun;
    uint8_t name[NAME_SIZE];
} registration;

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

void server_start(bool enrolling)
{
    const enum store_status status = store_load(&store);
    enrolment_is_open = enrolling;
    /* Only someone who holds the button may replace a damaged store. */
    has_keys = status == STORE_LOADED || ((status == STORE_BLANK || enrolling) && make_keys());
}

/* After a failed write, go back to whatever the flash holds, as a reset would. */
static void reload_store(void)
{
    has_keys = store_load(&store) == STORE_LOADED;
}

static og_bytes data_in(const struct message *request)
{
    return (og_bytes){request->data, request->size};
}

static og_bytes after_name(const struct message *request)
{
    return (og_bytes){request->data + NAME_SIZE, request->size - NAME_SIZE};
}

/* A registration response lets its receiver test one password, and the attempt counter never sees
 * that. So call this only during enrolment, or for a client that has logged in. */
static void start_registration(struct message *reply, const uint8_t name[NAME_SIZE],
                               og_bytes request)
{
    uint8_t response[OG_OPAQUE_RESPONSE_SIZE];
    if (og_opaque_server_register_start(response, request, (og_bytes){name, NAME_SIZE},
                                        &store.keys) != OG_OK) {
        refuse(reply, "malformed");
        return;
    }
    memcpy(registration.name, name, NAME_SIZE);
    registration.begun = true;
    accept_with(reply, response, sizeof response);
}

static void finish_registration(struct message *reply, og_bytes record)
{
    if (!registration.begun || og_opaque_server_register_finish(record) != OG_OK) {
        refuse(reply, "malformed");
        return;
    }
    registration.begun = enrolment_is_open = false;
    memcpy(store.account.name, registration.name, NAME_SIZE);
    memcpy(store.account.record, record.data, OG_OPAQUE_RECORD_SIZE);
    store.attempts = 0;
    if (store_save(&store)) {
        accept_with(reply, NULL, 0);
    } else {
        reload_store();
        refuse(reply, "storage failed");
    }
}

static void enrol(struct message *reply, const struct message *request)
{
    if (!enrolment_is_open) {
        refuse(reply, "not enrolling");
    } else if (request->kind == 'U') {
        finish_registration(reply, data_in(request));
    } else if (request->size < NAME_SIZE) {
        refuse(reply, "malformed");
    } else {
        start_registration(reply, request->data, after_name(request));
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

static void send_ke2(struct message *reply, const struct message *request)
{
    uint8_t record[OG_OPAQUE_RECORD_SIZE], ke2[OG_OPAQUE_KE2_SIZE];
    const og_bytes name = {request->data, NAME_SIZE};
    look_up(record, name.data);
    const int status =
        og_opaque_server_login_start(&login, ke2, after_name(request),
                                     (og_bytes){record, sizeof record}, name, &store.keys, &config);
    og_wipe(record, sizeof record);
    if (status == OG_OK) {
        accept_with(reply, ke2, sizeof ke2);
    } else {
        refuse(reply, status == OG_ERR_RANDOM ? "random source failed" : "malformed");
    }
}

static void start_login(struct message *reply, const struct message *request)
{
    if (request->size != NAME_SIZE + OG_OPAQUE_KE1_SIZE) {
        refuse(reply, "malformed");
        return;
    }
    registration.begun = enrolment_is_open = false;
    session_end();
    if (store.attempts >= MAX_ATTEMPTS) {
        refuse(reply, "locked");
        return;
    }
    /* KE2 tells the client whether its password was right, so the attempt is counted and saved
     * before KE2 is computed. All names share one count, so that a lockout does not reveal which
     * name is real. */
    if (store_count_attempt(&store)) {
        send_ke2(reply, request);
    } else {
        reload_store();
        refuse(reply, "storage failed");
    }
}

static void finish_login(struct message *reply, const struct message *request)
{
    uint8_t session_key[OG_OPAQUE_KEY_SIZE];
    if (og_opaque_server_login_finish(&login, session_key, data_in(request)) != OG_OK) {
        refuse(reply, "denied");
        return;
    }
    if (!store_clear_attempts(&store)) {
        reload_store(); /* the count stays too high, which is safe */
    }
    session_start(session_key);
    og_wipe(session_key, sizeof session_key);
    accept_with(reply, NULL, 0);
}

static void run_command(struct message *reply, const struct message *request)
{
    struct message command, answer;
    if (!session_open(&command, request)) {
        refuse(reply, "not logged in");
        return;
    }
    switch (command.kind) {
    case 'R': /* changing the password is registering again, inside the channel */
        start_registration(&answer, store.account.name, data_in(&command));
        break;
    case 'U':
        finish_registration(&answer, data_in(&command));
        break;
    case 'Q':
        accept_with(&answer, NULL, 0);
        break;
    default:
        obey(&answer, &command);
    }
    session_seal(reply, &answer);
    if (command.kind == 'Q') {
        session_end();
    }
    og_wipe(&command, sizeof command);
    og_wipe(&answer, sizeof answer);
}

static void report_status(struct message *reply)
{
    const uint32_t left = store.attempts < MAX_ATTEMPTS ? MAX_ATTEMPTS - store.attempts : 0;
    const uint8_t status[] = {enrolment_is_open, (uint8_t)left};
    accept_with(reply, status, sizeof status);
}

void server_handle(struct message *reply, const struct message *request)
{
    if (!has_keys) {
        refuse(reply, "no keys");
        return;
    }
    if (request->kind != 'F') {
        og_wipe(&login, sizeof login); /* any other request abandons the login in progress */
    }
    switch (request->kind) {
    case 'S':
        report_status(reply);
        break;
    case 'R':
    case 'U':
        enrol(reply, request);
        break;
    case 'L':
        start_login(reply, request);
        break;
    case 'F':
        finish_login(reply, request);
        break;
    case 'C':
        run_command(reply, request);
        break;
    default:
        refuse(reply, "malformed");
    }
}
