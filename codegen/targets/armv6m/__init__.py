"""The back end for ARMv6-M: the Cortex-M0, M0+ and M23, and the safe choice on an M3."""
