"""Compiling changes nothing but the speed, and its cache is never stale or in the way."""

import ast
import collections
import inspect
import json
import pkgutil
import shutil
import sys
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numba
import pytest

import smarts
from smarts import World
from smarts._jit import compiled, inlined, with_methods
from smarts._jit.decorators import COMPILED_METHODS, INLINED_FUNCTIONS
from smarts._jit.dispatcher import get_cache_directory
from smarts.agents.registry import AnyStatelessAgent
from smarts.tasks.critters.engine import get_loops
from smarts.tasks.maze.engine import LOOP
from tests.support.subprocesses import run_python
from tests.support.worlds import MIXED, capture_world


def run_world_with_deaths():
    world = World(replace(MIXED, turn_punishment=30), seed=1)
    world.step(200)
    revived = int(world.revive())
    world.step(50)
    return json.dumps([revived, capture_world(world)])


def test_plain_python_gives_the_same_run_bit_for_bit():
    code = """if True:
        import numpy
        from tests._jit.test_compiled import run_world_with_deaths
        with numpy.errstate(over="ignore"):  # the RNG state wraps around on purpose
            print(run_world_with_deaths())
    """
    interpreted = json.loads(run_python(code, NUMBA_DISABLE_JIT="1"))
    assert interpreted == json.loads(run_world_with_deaths())
    assert interpreted[0] > 0, "the run should include deaths"


@pytest.fixture
def package(tmp_path):
    """A copy of the sources, which Python finds first when it starts beside them."""
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(smarts.__file__).parent, tmp_path / "smarts", ignore=ignored)


def test_the_cache_directory_follows_the_engine_sources_and_no_others(package, tmp_path):
    engine = [
        "_jit/dispatcher.py",
        "_jit/vectors.py",
        "agents/sarsa.py",
        "tasks/critters/observation.py",
    ]
    code = f"""if True:
        from smarts._jit.dispatcher import get_cache_directory
        print(get_cache_directory())
        for name in {["cli/run.py", *engine]}:
            with open("smarts/" + name, "a") as source:
                source.write("# edited")
            get_cache_directory.cache_clear()
            print(get_cache_directory())
    """
    first, *later = run_python(code, package.parent, SMARTS_CACHE=str(tmp_path)).splitlines()
    assert Path(first).parent == tmp_path
    assert later[0] == first
    assert len(set(later)) == 1 + len(engine)


def test_the_cache_key_follows_the_python_version_but_not_its_build_time(monkeypatch):
    expected_directory = get_cache_directory()
    monkeypatch.setattr(sys, "version", f"{sys.version} (another build)")
    assert get_cache_directory.__wrapped__() == expected_directory
    monkeypatch.setattr(sys, "version_info", (3, 99, 0, "final", 0))
    assert get_cache_directory.__wrapped__() != expected_directory


def import_all_modules():
    for module in pkgutil.walk_packages(smarts.__path__, "smarts."):
        if module.name != "smarts.__main__":
            try:
                yield import_module(module.name)
            except ModuleNotFoundError as error:
                if error.name not in ("gymnasium", "pettingzoo"):  # these are optional
                    raise


def list_global_names(code):
    inner = (list_global_names(item) for item in code.co_consts if inspect.iscode(item))
    return set(code.co_names).union(*inner)


def find_compiled_functions():
    """The marked functions, and every one of ours that they name, marked or not."""
    members = [item for module in import_all_modules() for item in vars(module).values()]
    members += [
        *get_loops(World(seed=1).state),
        LOOP.get_entry(AnyStatelessAgent),
    ]
    pending = [item.function for item in members if isinstance(item, compiled)]
    pending += [*INLINED_FUNCTIONS, *COMPILED_METHODS.values()]
    pending += [item for item in members if inspect.isclass(item) and issubclass(item, tuple)]
    functions = set()
    while pending:
        item = pending.pop()
        if inspect.isclass(item):
            pending += [member for name, member in vars(item).items() if name in COMPILED_METHODS]
        elif (
            inspect.isfunction(item)
            and item.__module__.startswith("smarts")
            and item not in functions
        ):
            functions.add(item)
            names = list_global_names(item.__code__)
            named = [item.__globals__.get(name) for name in names]
            pending += [vars(m).get(name) for m in named if inspect.ismodule(m) for name in names]
            pending += [*named, *(cell.cell_contents for cell in item.__closure__ or ())]
    return functions


@cache
def get_import_sources(module):
    """Each name that it takes from another of our modules, with that module's name."""
    return {
        alias.asname or alias.name: node.module
        for node in ast.parse(inspect.getsource(sys.modules[module])).body
        if isinstance(node, ast.ImportFrom) and node.module.startswith("smarts")
        for alias in node.names
    }


def test_the_cache_key_covers_every_compiled_function_and_the_constants_in_it(monkeypatch):
    functions, read = find_compiled_functions(), set()
    get_cache_directory()  # so that numba has been imported
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", lambda path: read.add(path.resolve()) or b"")
        get_cache_directory.__wrapped__()
    sources = set()
    for function in functions:
        imported = get_import_sources(function.__module__)
        modules = [
            imported[name] for name in list_global_names(function.__code__) & imported.keys()
        ]
        sources |= {sys.modules[name].__file__ for name in (function.__module__, *modules)}
        sources |= {function.__code__.co_filename} - {"<string>"}  # which `create_switch` generates
    assert {Path(source).resolve() for source in sources} - read == set()

    examples = {
        "_run_steps",
        "_create_loop.<locals>.run_episodes",
        "update_agent",
        "LookupTable.update_weights",
        "UniformDistribution.sample_action",
        "switch",
    }
    assert examples <= {function.__qualname__ for function in functions}


@pytest.mark.parametrize("module", [__name__, "smarts.envs.maze", "smarts.errors", "smarts.mazes"])
def test_a_function_that_the_key_would_miss_is_refused(module):
    class Pair(NamedTuple):
        def get_one(self):
            return 1

    Pair.get_one.__module__ = module
    for decorator, target in (
        (inlined, Pair.get_one),
        (compiled, Pair.get_one),
        (with_methods, Pair),
    ):
        with pytest.raises(ValueError, match=f"{module} would not renew the compile cache"):
            decorator(target)
    assert Pair.get_one not in [*INLINED_FUNCTIONS, *COMPILED_METHODS.values()]


def test_it_runs_with_nowhere_to_keep_a_cache_and_never_asks_tempfile(tmp_path):
    (tmp_path / "file").touch()
    code = """if True:
        import tempfile
        from smarts import World
        tempfile.TemporaryFile = None
        print(World().totals.meals)
    """
    assert run_python(code, SMARTS_CACHE=str(tmp_path / "file" / "cache")) == "0"


def test_a_users_own_compiled_code_may_have_fields_named_as_our_methods():
    World(seed=1).step()
    Fields = collections.namedtuple("Fields", sorted(COMPILED_METHODS))
    namespace = {}
    total = " + ".join(f"fields.{name}" for name in Fields._fields)
    exec(f"def add_fields(fields): return {total}", namespace)
    ones = Fields(*[1] * len(Fields._fields))
    assert numba.njit(namespace["add_fields"])(ones) == len(ones)
