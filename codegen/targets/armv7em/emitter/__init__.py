"""The Thumb-2 back end: from a word program and a convention to Cortex-M4 assembly."""
