"""Starts the `gabari` command, so that Ctrl-C ends it quietly even while its modules load."""

import signal
import sys


def main() -> None:
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        from gabari.cli.main import main as run

        run()
    except BaseException:
        # A library that is interrupted as it loads may raise some other error.
        if not interrupted:
            raise
        sys.exit(130)


if __name__ == "__main__":
    main()
