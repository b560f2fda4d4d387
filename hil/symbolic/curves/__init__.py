"""Proves the C that drives the formulas of both curves. Private.

The machine never computes with a field element here. Each element is 256 unknown bits, which the C
can only move around, together with a note of what it means. From the bottom up:

    logic           questions about the bits that the C does compute with
    calls           reads and writes the operands of a routine or formula, and checks them
    formulas        proves a formula that was compiled from C; an element means its residue
    meanings        what an element means to the C above the formulas, such as part of a point
    ladder          what the ladder's formulas do to those meanings
    discharge       proves a contract, given what each formula does

What the other formulas do is in each curve's suite.
"""
