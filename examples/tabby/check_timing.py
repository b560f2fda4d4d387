"""Follows secrets through the server's machine code, the handwritten C included."""

import sys
from pathlib import Path

from opaquegen.errors import OpaquegenError
from opaquegen.hil import check_constant_time

SERVER, CYMRIC = bytes(356), bytes(68)  # only the sizes count

CALLS = {
    "cymric_draw": (CYMRIC, bytes(64), 64),
    "tabby_server_challenge": (SERVER, bytes(80), bytes(80), bytes(64)),
    "tabby_server_finish": (SERVER, bytes(32), bytes(96), bytes(64)),
}


def main(elf: Path) -> None:
    for function, arguments in CALLS.items():
        check_constant_time(elf, function, *arguments)
        print(f"{function}: no branch, address or division depends on a secret")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except OpaquegenError as error:
        sys.exit(str(error))
