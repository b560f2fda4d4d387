from opaquegen.reference.field import select


def safe_ratio(a, b):
    """Return the numerator and denominator of a / (b^2 - 1), or of a if that is undefined."""
    denominator = b.square() - 1
    return a, select(denominator.is_zero(), 1, denominator)
