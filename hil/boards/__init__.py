"""Finds a board by its name or file, loads firmware onto it, and opens a link to it. Private."""
