"""Writes a user's formulas as a folder of C and assembly, and finds them again for its checks."""
