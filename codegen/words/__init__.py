"""Word programs: straight-line arithmetic on 32-bit words, each with a contract."""
