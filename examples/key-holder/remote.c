#include "remote.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wire.h"

static int send_all(const remote *link, const uint8_t *data, size_t size)
{
    return size == 0 || send(link->socket, data, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static int ask(const remote *link, uint8_t out[32], uint8_t kind, og_bytes data)
{
    const uint8_t header[QUESTION_HEADER_SIZE] = {kind, (uint8_t)(data.size >> 8),
                                                  (uint8_t)data.size};
    uint8_t reply[ANSWER_SIZE];
    const int answered = send_all(link, header, sizeof header) &&
                         send_all(link, data.data, data.size) &&
                         recv(link->socket, reply, sizeof reply, MSG_WAITALL) == ANSWER_SIZE &&
                         reply[0] == 0;

    if (answered) {
        memcpy(out, &reply[1], 32);
    }
    og_wipe(reply, sizeof reply);
    return answered ? 0 : -1;
}

static int ask_for_oprf_key(void *link, uint8_t out[32], og_bytes credential_id)
{
    return ask(link, out, ASK_OPRF_KEY, credential_id);
}

static int ask_for_product(void *link, uint8_t out[32], const uint8_t element[32])
{
    return ask(link, out, ASK_PRODUCT, (og_bytes){element, 32});
}

int remote_start(remote *link, char *const command[])
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        return -1;
    }
    *link = (remote){
        .holder = {.oprf_key = {ask_for_oprf_key, link}, .diffie_hellman = {ask_for_product, link}},
        .socket = ends[0],
        .process = fork(),
    };
    if (link->process == 0) {
        close(ends[0]);
        dup2(ends[1], STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        execv(command[0], command);
        perror(command[0]);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    if (ask(link, link->holder.public_key, ASK_PUBLIC_KEY, (og_bytes){NULL, 0}) != 0) {
        remote_stop(link);
        return -1;
    }
    return 0;
}

void remote_stop(remote *link)
{
    close(link->socket);
    link->socket = -1;
    if (link->process > 0) {
        waitpid(link->process, NULL, 0);
    }
}
