"""Stand-ins for a full disk and for an enormous file."""

import resource
from contextlib import contextmanager


@contextmanager
def file_size_limit(size):
    """Inside the block, this process and any that it starts cannot grow a file past `size`."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def huge_file(path):
    """5 GB of zeros. The file is sparse, so it takes no room."""
    with path.open("wb") as stream:
        stream.truncate(5 * 10**9)
    return path
