"""The fields for all other primes. They differ only in how they reduce a product."""
