"""Symbolic execution of Thumb-2, from assembly text or from disassembled machine code."""
