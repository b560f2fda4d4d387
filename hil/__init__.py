"""Builds a generated tree, runs it on a host, an emulator or a board, and judges it."""
