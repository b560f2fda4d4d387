"""Arithmetic modulo 2^n - c for a small c."""
