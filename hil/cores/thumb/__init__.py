"""The Thumb instruction set, of which every Cortex-M core runs some part."""
