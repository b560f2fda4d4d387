"""The Cortex-M4 targets: Thumb-2 with the DSP extension."""
