"""Explains where a formula's reductions go, and finds inputs that show why."""
