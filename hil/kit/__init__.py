"""What suites are written with: cases, scenarios, benchmark rows and vector files. Private.

Suites depend on this package, and so do the commands that run them.
"""
