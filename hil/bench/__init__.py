"""Cycles, stack and flash of a tree's routines and protocol steps. Private."""
