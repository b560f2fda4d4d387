/* Replays recorded calls for each mutant, in a child process, until a reply differs.
 *
 * Usage: replay RECORDING, with the lines "MUTANT SITE" on standard input. It prints the lines
 * "MUTANT 1" for killed and "MUTANT 0" for survived. A crash or an endless loop kills. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "og_hil_call.h"
#include "switches.h"
#include "og_hil_wire.h"

enum { MOST_CALLS = 1 << 13, REQUEST_CAPACITY = 1 << 20 };

/* As recording.py writes it, before the request and the reply. */
typedef struct {
    uint32_t request_size, reply_size;
    uint32_t state_size;
    int32_t state_from;          /* the call that left the state which this one takes, or -1 */
    int32_t state_in, state_out; /* offsets in the request and the reply; -1 for no live state */
} call_header;

typedef struct {
    call_header is;
    uint8_t *request, *reply;
    _Bool *reaches; /* by site */
    long microseconds;
    uint8_t *other_state; /* what the mutant left, if that differs from the recorded state */
} recorded_call;

unsigned mutant, mutated_site;
_Bool site_reached[MOST_MUTANTS];
extern mutable_byte __start_mutable_bytes[] __attribute__((weak));
extern mutable_byte __stop_mutable_bytes[] __attribute__((weak));

static recorded_call calls[MOST_CALLS];
static size_t call_count;

static void require(int condition, const char *complaint)
{
    if (!condition) {
        fprintf(stderr, "%s\n", complaint);
        exit(2);
    }
}

static void *copy_of(const void *data, size_t size)
{
    return memcpy(malloc(size), data, size);
}

static uint8_t *read_bytes(FILE *file, size_t size)
{
    uint8_t *const bytes = malloc(size);

    require(fread(bytes, 1, size, file) == size, "the recording is cut short");
    return bytes;
}

static const uint8_t *changed_input_state(const recorded_call *c)
{
    return c->is.state_from < 0 ? NULL : calls[c->is.state_from].other_state;
}

/* As in hil's own runner, a live state is not compared. It is passed on to the next step. */
static int gives_same_reply(recorded_call *c)
{
    static uint64_t request[REQUEST_CAPACITY / 8];
    static const og_hil_port no_counter;
    uint8_t *const reply = (uint8_t *)request + c->is.request_size;
    size_t size;
    const size_t state_size = c->is.state_size;

    memcpy(request, c->request, c->is.request_size);
    if (changed_input_state(c)) {
        memcpy((uint8_t *)request + c->is.state_in, changed_input_state(c), state_size);
    }
    run_call(&no_counter, (uint8_t *)request, c->is.request_size, sizeof request, &size);
    const int32_t out = c->is.state_out;

    if (mutant && out >= 0 && memcmp(reply + out, c->reply + out, state_size) != 0) {
        c->other_state = copy_of(reply + out, state_size);
    }
    if (out >= 0) {
        memcpy(reply + out, c->reply + out, state_size);
    }
    return size == c->is.reply_size && memcmp(reply, c->reply, size) == 0;
}

/* Runs the original code, to learn which sites each call reaches and how long it takes. */
static void load(FILE *file, size_t sites)
{
    for (recorded_call *c = calls; fread(&c->is, sizeof c->is, 1, file) == 1; c++) {
        require(++call_count < MOST_CALLS, "too many calls");
        c->request = read_bytes(file, c->is.request_size);
        c->reply = read_bytes(file, c->is.reply_size);
        memset(site_reached, 0, sites);
        site_reached[0] = 1;
        const clock_t start = clock();
        require(gives_same_reply(c), "a reply differs with no mutant on");
        c->microseconds = (clock() - start) * 1000000 / CLOCKS_PER_SEC;
        c->reaches = copy_of(site_reached, sites);
    }
}

static void allow_processor_time(long microseconds)
{
    const struct itimerval limit = {.it_value = {microseconds / 1000000, microseconds % 1000000}};

    setitimer(ITIMER_VIRTUAL, &limit, NULL);
}

/* A call that never reaches the site, and takes an unchanged state, must give the same reply. */
static int mutant_survives(void)
{
    for (mutable_byte *b = __start_mutable_bytes; b != __stop_mutable_bytes; b++) {
        *b->byte ^= b->mutant == mutant;
    }
    for (recorded_call *c = calls; c != calls + call_count; c++) {
        if (c->reaches[mutated_site] || changed_input_state(c)) {
            allow_processor_time(50000 + 20 * c->microseconds);
            if (!gives_same_reply(c)) {
                return 0;
            }
        }
    }
    return 1;
}

int main(int count, char **arguments)
{
    static unsigned mutants[MOST_MUTANTS], sites[MOST_MUTANTS];
    size_t total = 0, last_site = 0;
    FILE *const recording = count == 2 ? fopen(arguments[1], "rb") : NULL;

    require(recording != NULL, "cannot open the recording");
    for (; scanf("%u %u", &mutants[total], &sites[total]) == 2; total++) {
        require(mutants[total] < MOST_MUTANTS - 1, "too many mutants");
        last_site = sites[total] > last_site ? sites[total] : last_site;
    }
    load(recording, last_site + 1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (size_t i = 0; i < total; i++) {
        const pid_t child = fork();
        int status;

        require(child >= 0, "cannot fork");
        if (child == 0) {
            close(STDERR_FILENO); /* a mutant's crash is no news */
            mutant = mutants[i];
            mutated_site = sites[i];
            _exit(!mutant_survives());
        }
        waitpid(child, &status, 0);
        printf("%u %d\n", mutants[i], status != 0);
        fflush(stdout);
    }
    return 0;
}
