"""Only these tests need pyOCD, which is slow to import."""

from support.simulated_probe import plug_in

__all__ = ["plug_in"]
