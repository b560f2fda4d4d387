from opaquegen.hil.kit.inputs import overwrite  # noqa: F401
