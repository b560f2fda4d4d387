"""Generates Argon2's compression function as Thumb-2, in a small form and a fast one.

Both compute out ^= G(x, y), and permute x ^ y in their stack frame. Neither uses r9 or the FPU, so
one listing serves every variant of the target. A "word" here has 64 bits, low half first.
"""
