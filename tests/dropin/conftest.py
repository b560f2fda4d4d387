import pytest

from opaquegen.codegen.targets import TARGETS

ASSEMBLY_TARGETS = [name for name, target in TARGETS.items() if not target.runs_on_host]


def _first_is_quick(names):
    return [names[0], *(pytest.param(name, marks=pytest.mark.slow) for name in names[1:])]


@pytest.fixture(params=_first_is_quick(ASSEMBLY_TARGETS))
def assembly_target(request):
    """The name of each target that has assembly."""
    return request.param


@pytest.fixture(params=_first_is_quick(list(TARGETS)))
def any_target(request):
    return request.param
