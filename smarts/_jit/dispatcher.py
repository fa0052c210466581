"""Entry points into compiled code. numba is imported only once one is called."""

import hashlib
import os
import sys
from collections.abc import Callable
from functools import cache, cached_property
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from smarts._jit.decorators import (
    COMPILED_METHODS,
    COMPILED_PACKAGES,
    INLINED_FUNCTIONS,
    check_cache_coverage,
)

PACKAGE = Path(__file__).parents[1]
SHIPPED_CODE_DIRECTORY = PACKAGE / "machine_code"  # only an installer has it


def list_engine_sources() -> list[Path]:
    paths_by_package = [sorted((PACKAGE / name).rglob("*.py")) for name in COMPILED_PACKAGES]
    if not all(paths_by_package):  # every release would then have the same key
        raise RuntimeError(f"The engine's source files are missing from {PACKAGE}.")
    return [path for paths in paths_by_package for path in paths]


@cache
def get_cache_directory() -> Path:
    """Return the directory for the machine code of exactly these sources and tools."""
    import numba

    # Not sys.version: its build time can differ between python and the libpython in a bundle.
    python = tuple(sys.version_info), EXTENSION_SUFFIXES[0]
    tools = python, np.__version__, numba.__version__, numba.config.BOUNDSCHECK
    digest = hashlib.sha256(repr(tools).encode())
    for source in list_engine_sources():
        digest.update(source.read_bytes())
    root = os.environ.get("SMARTS_CACHE") or platformdirs.user_cache_dir("smarts", appauthor=False)
    return Path(root, digest.hexdigest()[:16])


def list_code_directories() -> list[Path]:
    """Return where machine code is read from. Another release's has another key."""
    return [get_cache_directory(), SHIPPED_CODE_DIRECTORY / get_cache_directory().name]


class compiled[**Arguments, Result]:
    """An entry point, which is compiled on first use and cached on disk."""

    def __init__(
        self, function: Callable[Arguments, Result], variant: str = "", releases_gil: bool = True
    ) -> None:
        """`variant` distinguishes the copies of `function` for different argument types."""
        self._releases_gil = releases_gil
        check_cache_coverage(function)
        self.function = function
        self._name = f"{function.__module__}.{function.__name__}{variant}"
        self._machine_code: Any = None

    @cached_property
    def _dispatcher(self) -> Any:
        from smarts._jit import compiler

        compile_cache = compiler.CompileCache(list_code_directories(), self._name)
        return compiler.create_dispatcher(
            self.function, compile_cache, INLINED_FUNCTIONS, COMPILED_METHODS, self._releases_gil
        )

    @property
    def is_cached(self) -> bool:
        """Whether it was shipped, or an earlier launch has compiled it."""
        from smarts._jit.cache import CompileCache

        return CompileCache(list_code_directories(), self._name).has_code()

    def __call__(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> Result:
        result: Result = self._dispatcher(*arguments)
        return result

    def call_unchecked(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> Result:
        """Call with `arguments` that always have the types of the first call.

        numba's check of those types takes several times as long as one step of a small world.
        """
        if self._machine_code is None:
            from smarts._jit import compiler

            self._machine_code = compiler.compile_for_arguments(self._dispatcher, arguments)
        result: Result = self._machine_code(*arguments)
        return result
