"""The `roost` command. It reaches the daemon only through `roost.client`; `serve` alone starts the server.

Scripts and agents call it often, so it starts quickly: it is built on argparse, and only the module of
the command that was asked for is imported.
"""

import gc
import os
import sys

from roost.cli.commands import parse
from roost.cli.output import plain
from roost.model.errors import RoostError


def main() -> None:
    if "_ARGCOMPLETE" in os.environ:
        from roost.cli.completion import complete

        complete()
    try:
        gc.disable()  # imports make no garbage, and collecting among them, or at the exit, is slow
        run, arguments = parse(sys.argv[1:])
        gc.freeze()
        gc.enable()
        status = run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except KeyboardInterrupt:
        status = 130
    except UnicodeError:
        status = _fail("The input is not valid UTF-8. Convert it, then try again.")
    except OSError as error:
        status = _fail(
            f"{error.filename or 'A system call'}: {error.strerror or error}. Correct that, then try again."
        )
    except RoostError as error:
        status = _fail(str(error))
    sys.exit(status or 0)


def _fail(message: str) -> int:
    print(f"roost: {' '.join(plain(message).split())}", file=sys.stderr)
    return 1
