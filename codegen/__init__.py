"""The generator: from the oracle's formulas to proved C and Thumb-2."""
