"""What FIPS 204 and FIPS 205 share."""

from opaquegen.reference.errors import ArgumentError

LONGEST_CONTEXT = 255


def with_context(message: bytes, context: bytes) -> bytes:
    """What is really signed, M'. Its first byte says that the message was not hashed beforehand."""
    if len(context) > LONGEST_CONTEXT:
        raise ArgumentError(f"the context has more than {LONGEST_CONTEXT} bytes")
    return bytes([0, len(context)]) + context + message
