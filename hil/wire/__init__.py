"""The runner's side of the wire protocol, which `docs/hil.md` specifies. Private."""
