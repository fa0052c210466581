"""Keeping a Python learner's output out of a command's standard output."""

import argparse
import os
import sys
from typing import TextIO

STDOUT_PATHS = ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


def detach_stdout(options: argparse.Namespace) -> TextIO:
    """Return a private stream to the standard output, and point its descriptor at stderr.

    This lasts until the process exits, and so also covers native libraries, child processes and
    `atexit` handlers. Output paths in `options` that name the standard output follow the stream.
    """
    descriptor = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    for name, value in vars(options).items():
        if value in STDOUT_PATHS:
            setattr(options, name, f"/dev/fd/{descriptor}")
    return open(descriptor, "w", encoding=sys.stdout.encoding, errors="replace", closefd=False)
