"""A selection of the standards' known answers, for the tests and for `opaquegen hil`.

Each module names its source. Nothing here is public.
"""
