from opaquegen.hil.calls.steps import tape  # noqa: F401
