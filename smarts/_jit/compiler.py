"""Passing the marked functions to numba."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, wraps
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import overload, overload_method, register_jitable

from smarts._jit import lowering
from smarts._jit.cache import CompileCache as CompileCache
from smarts._jit.matrices import as_matrix_like
from smarts._jit.vectors import as_matrix

# Counting references to arrays (numba's "nrt") would cost more than the learning itself.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
INLINE_OPTIONS = {"forceinline": True, **OPTIONS}


def create_dispatcher(
    function: Callable[..., Any],
    compile_cache: CompileCache,
    inlined_functions: Iterable[Callable[..., Any]],
    methods: Mapping[str, Callable[..., Any]],
    releases_gil: bool,
) -> Any:
    with global_compiler_lock:
        for inlined_function in inlined_functions:
            _register_function(inlined_function)
        for name, method in methods.items():
            _register_method(name, method)
    dispatcher = numba.njit(function, nogil=releases_gil, **OPTIONS)
    dispatcher._cache = compile_cache
    return dispatcher


def compile_for_arguments(dispatcher: Any, arguments: tuple[Any, ...]) -> Any:
    if numba.config.DISABLE_JIT:
        return dispatcher
    return dispatcher.compile(tuple(map(numba.typeof, arguments)))


@cache
def _register_function(function: Callable[..., Any]) -> None:
    register_jitable(**INLINE_OPTIONS)(function)


@cache
def _register_method(name: str, example: Callable[..., Any]) -> None:
    """Register the method `name` for every named tuple that defines it.

    numba looks up fields on BaseNamedTuple before it reaches BaseTuple, so a field called `name`,
    in any program's named tuple, keeps its meaning.
    """

    @wraps(example)  # for its signature
    def find_method(self: Any, *_: Any) -> Any:
        return getattr(getattr(self, "instance_class", None), name, None)

    register = overload_method(
        numba.types.BaseTuple, name, jit_options=INLINE_OPTIONS, strict=False
    )
    register(find_method)


@overload(as_matrix_like, jit_options=INLINE_OPTIONS, strict=False)  # type: ignore[untyped-decorator]
def _compile_as_matrix_like(weights: Any, row: Any) -> Any:
    column_count = row.count if isinstance(row, lowering.VectorType) else row.nitems
    return lambda weights, row: as_matrix(weights, 0, column_count)
