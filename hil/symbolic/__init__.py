"""Runs machine code and the oracle on values that stand for all contents at once. Private.

From the bottom up:

    bits, terms                 symbolic values, which act as Python's `int` and `bytes` do
    paths                       follows both ways of each decision that depends on such a value
    solver, examples            Z3, for what the values do not settle, and inputs that show a fault
    memory, machine             runs compiled code on them
    contracts                   what a call of a lower layer is replaced by
    sums, rounds                prove the contracts of hash and cipher rounds
    scalars/                    proves those of the scalar operations
    oracle, callbacks           runs the oracle on them
    curves                      proves the contracts of scalar multiplication and its kin
    claims                      what a suite's `proof.py` is written with

`hil/verify/steps/` puts these to work.
"""
