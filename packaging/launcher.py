"""A bundle's entry point: runs `smarts` with the precompiled machine code."""

import multiprocessing
import os
import sys

from numpy._core._multiarray_umath import __cpu_features__

from smarts.cli import main

# Of this process. For an x64 Python emulated on Windows, platform.machine() gives the host's ARM64.
IS_X86 = bool(__cpu_features__.get("X86_V2"))
# The CPU targets that code is shipped for. The first runs on every CPU that numpy supports.
PROCESSORS = ("x86-64-v2", "x86-64-v3") if IS_X86 else ("generic",)

if __name__ == "__main__":
    processor = "x86-64-v3" if __cpu_features__.get("X86_V3") else PROCESSORS[0]
    os.environ.setdefault("NUMBA_CPU_NAME", processor)
    os.environ["NUMBA_CPU_FEATURES"] = ""  # or numba would add all that this processor has
    if sys.platform == "linux" and hasattr(sys, "frozen"):
        # An editor that SMARTS opens must find the system's libraries, and not the bundle's.
        os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
        # A multiprocessing worker needs the bundle's, so its bootloader must set the path again.
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    multiprocessing.freeze_support()  # in a worker process, this runs the worker and exits
    sys.exit(main())
