"""Runs an emitted folder on a board, by making it look like a tree with suites of its own."""
