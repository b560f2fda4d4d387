"""Generates OPAQUE for microcontrollers. Only names in a package's `__all__` are public."""

__all__ = ["__version__"]

# The only place that states the version: the wheel, manifests and C headers take it from here.
__version__ = "0.2.0"
