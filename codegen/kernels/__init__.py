"""Definitions of the hot routines, such as a hash's compression, that targets write in assembly."""
