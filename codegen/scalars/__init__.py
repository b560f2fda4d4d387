"""Word programs for arithmetic modulo the group order, l."""
