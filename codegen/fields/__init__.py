"""The fields that arithmetic can be generated for."""
