"""Portable set-up of the standard streams."""

import io
import os
import sys


def prepare_console() -> None:
    """Make `sys.stdout` and `sys.stderr` accept any text.

    On Windows a pipe's default encoding lacks η and arrows, and under pythonw both are None.
    """
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115, PTH123
        elif isinstance(stream, io.TextIOWrapper):
            keeps_encoding = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(
                encoding=stream.encoding if keeps_encoding else "utf-8", errors="replace"
            )
