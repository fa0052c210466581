"""Marking the functions that become machine code."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

# The cache key covers these packages, and nothing outside them can be compiled.
COMPILED_PACKAGES = (
    "_jit",
    "agents",
    "approximators",
    "core",
    "evolution",
    "params",
    "simulation",
    "tasks",
)

INLINED_FUNCTIONS: list[Callable[..., Any]] = []
COMPILED_METHODS: dict[str, Callable[..., Any]] = {}  # the first method of each name


def check_cache_coverage(function: Callable[..., Any]) -> None:
    prefixes = tuple(f"smarts.{package}." for package in COMPILED_PACKAGES)
    if not f"{function.__module__}.".startswith(prefixes):
        raise ValueError(f"A change to {function.__module__} would not renew the compile cache.")


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Let compiled code call `function`, which stays ordinary Python."""
    check_cache_coverage(function)
    INLINED_FUNCTIONS.append(function)
    return function


def with_methods[Class: type](named_tuple: Class) -> Class:
    """Let compiled code call the public methods of `named_tuple`.

    Methods that share a name must have the same number of parameters.
    """
    for name, member in vars(named_tuple).items():
        if callable(member) and not name.startswith("_"):
            check_cache_coverage(member)
            COMPILED_METHODS.setdefault(name, member)
    return named_tuple


def create_switch(functions: Iterable[Callable[..., Any]], arguments: str, call: str = "") -> Any:
    """Return `switch(index, arguments)`, which calls `functions[index](arguments)`.

    Compiled code cannot keep functions in a list, so this generates an `if` for each.
    `call` is an expression to evaluate in place of `f(arguments)`.
    """
    indices_by_function = defaultdict(list)
    for index, function in enumerate(functions):
        indices_by_function[function].append(index)
    call_suffix = (call or f"f({arguments})").removeprefix("f")
    namespace: dict[str, Any] = {"__name__": __name__}
    lines = [f"def switch(index, {arguments}):"]
    for number, (function, indices) in enumerate(indices_by_function.items(), 1):
        namespace[f"f{number}"] = function if function in INLINED_FUNCTIONS else inlined(function)
        statement = f"return f{number}{call_suffix}"
        if number < len(indices_by_function):
            condition = " or ".join(f"index == {index}" for index in indices)
            statement = f"if {condition}: {statement}"
        lines.append(f"    {statement}")
    exec("\n".join(lines), namespace)
    return inlined(namespace["switch"])
