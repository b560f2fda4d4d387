"""What every Arm back end needs in order to write assembly, whatever its instruction set."""
