"""The part of a transform's proof that knows no instruction set."""
