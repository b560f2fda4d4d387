"""Starts the command, as `opaquegen` or as `python -m opaquegen`."""

import signal
import sys


def start() -> None:
    try:
        from opaquegen.main import main  # slow enough for Ctrl-C to land in it

        main()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # all that is left is to exit


if __name__ == "__main__":
    start()
