"""Writes Thumb-2 for the Cortex-M4.

All generated functions are made of the one `Instruction` type:

instructions     how each instruction is spelled, and how many bytes it takes
cost             how many cycles it takes
alignment        keeps chosen instructions on word boundaries

Two generators live here. The third, for SHA-512, is in the package beside this one.

compiler         compiles a word program, by running `passes`; `printer` prints the result, and
                 `field` compiles all of a field's routines
formula_printer  prints a formula as a function that calls those routines

Nothing here imports the prover, and the prover imports nothing from here. It reads the printed
text with its own parser, so that one mistake cannot be in both the code and its proof.
"""
