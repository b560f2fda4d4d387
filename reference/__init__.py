"""The oracle: plain Python that follows the RFCs. It is not constant-time."""
