"""A random source for the oracle that replays given bytes."""


def tape(data):
    """Hands out `data` in order, and fails once too little is left."""
    remaining = bytearray(data)

    def random(size):
        if size > len(remaining):
            raise EOFError("the tape has run out")
        drawn = bytes(remaining[:size])
        del remaining[:size]
        return drawn

    return random
