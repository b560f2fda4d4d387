"""What Thumb instructions do to symbolic values. The provers of all Arm targets share it."""
