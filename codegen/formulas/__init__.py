"""Field programs: traced from formulas, given bounds, ordered, given storage and printed."""
