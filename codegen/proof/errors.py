"""How a proof fails."""


class Unproved(Exception):
    """A step of a proof did not go through. The code is wrong, or beyond the checker."""
