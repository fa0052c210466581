"""Baseline policies to compare learners with: uniform random, and a fixed heuristic."""

import dataclasses
from typing import NamedTuple

import numpy as np

from smarts._jit import Floats
from smarts.tasks.critters.cell_types import CELL_SPECS, NIGHT_CELL_SPECS, Texture
from smarts.tasks.critters.features import BIAS_FEATURE, list_features
from smarts.tasks.critters.initialization import create_state
from smarts.tasks.critters.layout import CODE_BY_TEXTURE, Layout
from smarts.tasks.critters.metrics import BUMPS, MEALS, REINFORCEMENT, RESTS, STEPS
from smarts.tasks.critters.params import Group, Params
from smarts.tasks.critters.state import ACTION_COUNT, Action
from smarts.tasks.critters.world import World

TARGET_CRITTER_STEPS = 200_000  # estimates a rate to about three decimals
MIN_RUN_STEPS = 10
MAX_RUN_STEPS = 1000
MAX_RUN_COUNT = 20
PHASE_COUNT = 10  # days plus nights in a run; the heuristic's weights are rebuilt for each


class Rates(NamedTuple):
    """Means per critter-step."""

    meals: float
    bumps: float
    rests: float
    reinforcement: float


def get_baseline_cache_key(world: World) -> object:
    """Return a key that changes if `references(world)` may. It ignores the agents' settings."""
    params = world.params
    environment_settings = [
        getattr(params, name) for name in Params.get_fields() if name not in Group.get_fields()
    ]
    return (
        environment_settings,
        params.has_berries,
        world.seed,
        world.layout,
        world.is_edited and world.revision,
    )


def references(world: World) -> dict[str, Rates]:
    """Evaluate each baseline policy, without starvation, and return its rates by name.

    The map is the initial one of `world`, or the current one if `world` has been edited.
    """
    scenario = world.scenario
    critter_count = scenario.params.critters
    if not critter_count:
        return {}
    cells = create_state(scenario.params, world.seed, scenario.layout).grid.cells
    layout = Layout(CODE_BY_TEXTURE[cells])
    run_steps = min(max(TARGET_CRITTER_STEPS // critter_count, MIN_RUN_STEPS), MAX_RUN_STEPS)
    phase_steps = run_steps // PHASE_COUNT
    run_count = min(max(TARGET_CRITTER_STEPS // (critter_count * run_steps), 1), MAX_RUN_COUNT)
    frozen_group = Group(
        count=critter_count,
        memory="network",
        sensors=6,
        sight=1,
        hidden_units=0,
        frozen=True,
        generation_length=0,
    )
    rates_by_name = {}
    for name, choice in {"random walker": "random", "hand-written rule": "epsilon"}.items():
        params = dataclasses.replace(
            scenario.params,
            groups=[dataclasses.replace(frozen_group, choice=choice, epsilon=0)],
            starvation=False,
            day_length=phase_steps if scenario.params.day_length else 0,
        )
        worlds = (World(params, seed, layout) for seed in range(run_count))
        totals = np.sum([_run_baseline(run, phase_steps) for run in worlds], axis=0)
        rates = totals[[MEALS, BUMPS, RESTS, REINFORCEMENT]] / totals[STEPS]
        rates_by_name[name] = Rates(*rates.tolist())
    return rates_by_name


def _run_baseline(world: World, phase_steps: int) -> Floats:
    weights = world.state.weights.reshape(len(world.critters), world.groups[0].shape.row_count, -1)
    for phase in range(PHASE_COUNT):
        if world.params.day_length or phase == 0:
            weights[..., :ACTION_COUNT] = build_heuristic_weights(world.params, world.night).T
        world.step(phase_steps)
    return np.asarray(world.curve.totals[-1])


def build_heuristic_weights(params: Params, night: bool) -> Floats:
    """Return the heuristic policy as a linear network's weights, [action, input].

    In order of priority: eat profitable food ahead, turn to such food, move to an empty cell, turn
    to an empty cell. If no food's reward exceeds `move_punishment`, the policy rests.
    """
    cell_specs = NIGHT_CELL_SPECS if night else CELL_SPECS
    features = list_features(params.all_groups[0].observation_spec)
    foods = [
        food
        for food, spec in CELL_SPECS.items()
        if spec.is_food and getattr(params, spec.count_parameter)
    ]
    profitable_foods = [
        food for food in foods if cell_specs[food].reward(params) > params.move_punishment
    ]
    priorities = {Texture.EMPTY: (3, 2)} | dict.fromkeys(profitable_foods, (5, 4))  # (ahead, other)
    weights = np.zeros((ACTION_COUNT, len(features)))
    for input_index, feature in enumerate(features):
        if feature.sensor is not None and feature.texture in priorities:
            weights[feature.sensor, input_index] = priorities[feature.texture][feature.sensor > 0]
    weights[Action.REST, features.index(BIAS_FEATURE)] = 1 if profitable_foods else 6
    return weights
