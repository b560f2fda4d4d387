"""Turns word programs into ARMv6-M. `compiler.py` runs the passes in order."""
