"""Running Python code in a process of its own."""

import os
import subprocess
import sys

from tests.support.paths import ROOT


def run_python(code, directory=ROOT, **environment):
    """Return the standard output of `code`, which must succeed and write no errors."""
    result = subprocess.run(
        [sys.executable, "-c", code],
        cwd=directory,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.strip()
