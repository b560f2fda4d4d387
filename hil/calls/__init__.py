"""The one language in which C functions, and sequences of calls to them, are described. Private.

An `Operation` describes a function by its parameters. The firmware's dispatcher, the benchmarks
and the secret checker all work from that description. A script is a sequence of calls.
"""
