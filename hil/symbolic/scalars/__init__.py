"""Proves the C that chains arithmetic routines, with each routine replaced by its contract.

residues      polynomials modulo a prime
numbers       what is known of the words that routines leave in memory
routines      acts out a call: checks its precondition, and gives what it promises
divsteps      follows an inversion through the definition of its steps
operations    the proofs
"""
