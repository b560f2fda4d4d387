from opaquegen.hil.kit.case import Origin  # noqa: F401
