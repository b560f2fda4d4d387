"""Runs cases on a device and on the oracle, and reports where they differ. Private."""
