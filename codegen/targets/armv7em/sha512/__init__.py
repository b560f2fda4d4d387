"""Generates SHA-512's compression function as Thumb-2, in a small form and a fast one.

Names follow FIPS 180-4: a to h are the working variables, W is the message schedule, K holds the
round constants, and t counts the rounds. A "word" here has 64 bits.
"""
