"""What the oracle raises. Each class stands for one status code of the C interface."""


class ProtocolError(Exception):
    """The base of the oracle's errors; `status` is what the C library returns instead."""

    status: int


class MessageError(ProtocolError):
    """A message's length or encoding is wrong, or it holds the identity element."""

    status = -5
