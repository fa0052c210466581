"""Compiling ahead of time the loops that some worlds will need, and no others."""

from collections.abc import Callable, Iterable
from functools import partial

from smarts.custom_learners.adapter_pool import AdapterPool
from smarts.tasks.critters import engine
from smarts.tasks.critters.custom_learners import run_with_callbacks
from smarts.tasks.critters.initialization import create_state, select_specializations
from smarts.tasks.critters.params import Params
from smarts.tasks.critters.state import State


def list_compile_jobs(all_params: Iterable[Params]) -> list[Callable[[], None]]:
    """Return a call for each distinct loop, which compiles it or loads it from the cache."""
    params_by_loop = {
        (*select_specializations(params), params.evolves, bool(params.learner_classes)): params
        for params in all_params
    }
    return [partial(_compile_for_params, params) for params in params_by_loop.values()]


def _compile_for_params(params: Params) -> None:
    compile_loop(create_state(params, 0, None), bool(params.learner_classes))


def compile_loop(state: State, has_custom_learners: bool) -> None:
    """Run zero steps of `state`, so that no Python learner's code runs."""
    if has_custom_learners:
        run_with_callbacks(AdapterPool({}), Params(), state, 0)
    else:
        engine.get_loops(state).run.call_unchecked(state, 0, 0, 0, None, 0)
