/* Lets `opaquegen hil` and `opaquegen bench` call the library inside your own firmware.
 *
 * Compile the .c files of this folder with the tree's include/ and src/ on the include path, and
 * link them with the tree. Call og_hil_serve, and then run:
 *
 *     opaquegen hil TREE --board external --port PORT
 *
 * The harness is C99. It touches no register, and needs no interrupt, heap, static RAM or C
 * library. It is for test builds: leave it out of the firmware that you ship. */
#ifndef OG_HIL_H
#define OG_HIL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Zero it before you set its fields, since later releases may add more. */
typedef struct {
    /* Waits for the next byte from the host. All 256 values must pass unchanged, in both
     * directions. It is fine to lose bytes now and then: the host sends its request again. */
    uint8_t (*read)(void *user);

    /* Sends 1 to 64 bytes, or copies them to a queue that empties without further calls. */
    void (*write)(void *user, const uint8_t *data, size_t size);

    /* Reads a free-running count of processor cycles. NULL if you have none; `bench` needs it.
     * It must count up through all 32 bits, and may then wrap to zero. Extend a narrower counter,
     * such as SysTick, by counting its wraps. */
    uint32_t (*cycles)(void *user);

    void *user; /* passed to the three functions */
} og_hil_port;

/* Answers the host for ever. `work` is 8-aligned, and holds one call's arguments and results.
 * It must have 4 KiB or more. A test case that needs more than it has is skipped, and counted.
 *
 * It needs stack for the library's deepest function, for its largest protocol state, and up to
 * 2.5 KiB more. Your callbacks and interrupts come on top of that. It feeds no watchdog: while
 * the library runs, only a hook from -DOG_YIELD can. */
void og_hil_serve(const og_hil_port *port, void *work, size_t work_size);

#ifdef __cplusplus
}
#endif

#endif
