"""The portable target: C99 for any processor."""
