"""The boards that run the firmware, and the ways to reach them. Private."""
