/* Compilers emit calls to these functions on their own, for example to copy a struct. They are
 * defined here for toolchains that come without a C library. */
#include <stddef.h>

/* Volatile accesses keep each loop from being compiled into a call to itself. */
__attribute__((weak)) void *memmove(void *to, const void *from, size_t size)
{
    volatile unsigned char *target = to;
    const unsigned char *source = from;
    for (size_t i = 0; i < size; i++) {
        size_t at = (size_t)to < (size_t)from ? i : size - 1 - i;
        target[at] = source[at];
    }
    return to;
}

__attribute__((weak)) void *memcpy(void *to, const void *from, size_t size)
{
    return memmove(to, from, size);
}

__attribute__((weak)) void *memset(void *to, int value, size_t size)
{
    volatile unsigned char *target = to;
    for (size_t i = 0; i < size; i++) {
        target[i] = (unsigned char)value;
    }
    return to;
}

/* Clang uses the Arm run-time ABI's names, which have a variant for each alignment. */
#define ARM_ABI_FUNCTIONS(alignment)                                                              \
    __attribute__((weak)) void __aeabi_memcpy##alignment(void *to, const void *from, size_t size) \
    {                                                                                             \
        memmove(to, from, size);                                                                  \
    }                                                                                             \
    __attribute__((weak)) void __aeabi_memmove##alignment(void *to, const void *from,             \
                                                          size_t size)                            \
    {                                                                                             \
        memmove(to, from, size);                                                                  \
    }                                                                                             \
    __attribute__((weak)) void __aeabi_memset##alignment(void *to, size_t size, int value)        \
    {                                                                                             \
        memset(to, value, size);                                                                  \
    }                                                                                             \
    __attribute__((weak)) void __aeabi_memclr##alignment(void *to, size_t size)                   \
    {                                                                                             \
        memset(to, 0, size);                                                                      \
    }

ARM_ABI_FUNCTIONS()
ARM_ABI_FUNCTIONS(4)
ARM_ABI_FUNCTIONS(8)
