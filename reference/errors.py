"""What the oracle raises. Each class stands for one status code of the C interface."""

__all__ = [
    "ArgumentError",
    "AuthError",
    "KeyHolderError",
    "MessageError",
    "ProtocolError",
    "RandomError",
    "StateError",
    "StretchError",
]


class ProtocolError(Exception):
    """The base of the oracle's errors; `status` is what the C library returns instead."""

    status: int


class ArgumentError(ProtocolError):
    """A callback is missing, a string is too long, or a key or setting is unusable."""

    status = -1


class StateError(ProtocolError):
    """A step was called without the one before it, or twice."""

    status = -2


class RandomError(ProtocolError):
    """The random source failed, or gave a zero scalar."""

    status = -3


class StretchError(ProtocolError):
    """The key-stretching function or password hash failed."""

    status = -4


class MessageError(ProtocolError):
    """A message's length or encoding is wrong, or it holds the identity element."""

    status = -5


class AuthError(ProtocolError):
    """The password is wrong, or the peer is not who it should be."""

    status = -6


class KeyHolderError(ProtocolError):
    """Whatever holds a server's keys failed, or gave an unusable key."""

    status = -7
