"""The `smarts` command. Each subcommand is a module, imported only when it is used."""

import atexit
import errno
import gc
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from smarts.cli.signals import (
    INTERRUPTED_STATUS,
    STOPPED_MESSAGE,
    install_signal_handlers,
    register_cleanup,
)
from smarts.cli.streams import detach_stdout
from smarts.errors import InputError, replace_control_characters
from smarts.storage.console import prepare_console

if TYPE_CHECKING:
    import argparse

# A closed pipe, a closed pipe on Windows, and a closed terminal.
CLOSED_OUTPUT_ERRNOS = (errno.EPIPE, errno.EINVAL, errno.EIO)


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # run as a program, so process-wide settings may be changed
        install_signal_handlers()
        # Searching numba's objects for garbage, on import and at exit, slows a short command.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    prepare_console()
    stdout = sys.stdout
    try:
        from smarts.cli.arguments import parse_arguments  # slow enough to be interrupted

        options = parse_arguments(sys.argv[1:] if argv is None else argv)
        from smarts.storage.files import discard_temporary_files  # which --help does not need

        register_cleanup(discard_temporary_files)
        has_learners = bool(getattr(options, "learners", None))
        if has_learners and argv is None:
            stdout = detach_stdout(options)
        options.stdout = stdout  # for the results, since a learner's `print` goes to stderr
        with redirect_stdout(sys.stderr if has_learners else stdout):
            try:
                status = _import_command(options.command)(options)
            finally:
                stdout.flush()
    except InputError as error:
        message = replace_control_characters(str(error), keep_whitespace=True)
        print(f"smarts: {message}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(STOPPED_MESSAGE, file=sys.stderr)
        return INTERRUPTED_STATUS
    except MemoryError:
        print("smarts: there is not enough memory for that.", file=sys.stderr)
        return 2
    except OSError as error:
        is_disk_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        if not (is_disk_full or error.errno in CLOSED_OUTPUT_ERRNOS):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), stdout.fileno())
        if not is_disk_full:
            return 141
        print(f"smarts: Cannot write the output: {error.strerror}.", file=sys.stderr)
        return 2
    return status


def _import_command(name: str) -> Callable[[argparse.Namespace], int]:
    match name:
        case "app":
            from smarts.cli.app import main
        case "compile":
            from smarts.cli.compile import main
        case "grade":
            from smarts.cli.grade import main
        case "homework":
            from smarts.cli.homework import main
        case "maze":
            from smarts.cli.maze import main
        case "run":
            from smarts.cli.run import main
        case "sweep":
            from smarts.cli.sweep import main
        case "task":
            from smarts.cli.task import main
        case _:
            raise ValueError(f"name must be a subcommand; got {name!r}.")
    return main
