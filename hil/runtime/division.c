/* ARMv6-M has no division, so compilers call these functions of the Arm run-time ABI. They are
 * defined here for toolchains that come without a run-time library. Their time depends on their
 * operands, as that of the usual ones does. A tree divides only public numbers. */
#include <stdint.h>

/* The ABI wants the quotient in r0 and the remainder in r1, which is how a uint64_t is returned. */
__attribute__((weak)) uint64_t __aeabi_uidivmod(uint32_t dividend, uint32_t divisor)
{
    uint32_t quotient = 0;

    for (int bit = 31; bit >= 0; bit--) {
        if (dividend >> bit >= divisor) {
            dividend -= divisor << bit;
            quotient |= 1u << bit;
        }
    }
    return (uint64_t)dividend << 32 | quotient;
}

__attribute__((weak)) uint32_t __aeabi_uidiv(uint32_t dividend, uint32_t divisor)
{
    return (uint32_t)__aeabi_uidivmod(dividend, divisor);
}
