"""Measures the figures that the docs quote, and writes them there."""
