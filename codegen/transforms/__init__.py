"""Number-theoretic transforms (NTTs): their definition, and a plan of butterflies for each."""
