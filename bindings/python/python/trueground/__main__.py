"""The `trueground` command."""

import signal
import sys

from . import _native


def main() -> None:
    """Runs it, and exits with its code."""
    # Python's own handler would keep Ctrl-C waiting until the command is done.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.run_command(["trueground", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
