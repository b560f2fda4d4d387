"""SHA-512's constants, and its compression function as Thumb-2."""
