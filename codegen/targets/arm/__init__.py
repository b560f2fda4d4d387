"""What every Arm back end needs in order to write and prove assembly."""
