"""Measures the built-in cases: makes small mistakes in a tree's C, and sees whether they show.

    python -m tools.mutation                  every mutant
    python -m tools.mutation --sample 200     some of them, chosen by --seed
    python -m tools.mutation --only og_cpace  those whose name contains this text

`mutants.py` finds the mutants, and `switches.py` compiles them all into one program. `recording.py`
runs the cases once against the oracle, and `replay.c` repeats those calls for each mutant.
A mutant that no case kills must be in `survivors.toml`, with the reason. One that passes only by
luck, such as a write beyond a local array, is counted as undefined: the same cases show it under
sanitizers, or with a zeroed stack. A full run takes about three minutes of processor time.
"""
