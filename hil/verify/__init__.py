"""Checks a tree as it is on disk. Private."""
