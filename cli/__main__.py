"""Runs the command as `python -m opaquegen`."""

from opaquegen.main import main

main()
