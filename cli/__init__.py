"""Generates OPAQUE for microcontrollers. Only names in a package's `__all__` are public."""
