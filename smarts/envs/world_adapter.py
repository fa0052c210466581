"""Adapts a `World` to external agents, for both the Gymnasium and the PettingZoo environments."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, Space
from numpy.typing import NDArray

from smarts.envs.validation import check_params, derive_simulation_seed, validate_keywords
from smarts.errors import InputError
from smarts.tasks.critters import engine
from smarts.tasks.critters.cell_types import Outcome
from smarts.tasks.critters.initialization import create_observation_specs
from smarts.tasks.critters.params import Group, Params
from smarts.tasks.critters.state import ACTION_COUNT
from smarts.tasks.critters.world import World

type Observation = NDArray[np.float32]
type Info = dict[str, Any]

MAX_CRITTER_EPISODE_STEPS = 5000  # enough for a critter that learns nothing to starve
OUTCOMES = tuple(Outcome)


def resolve_params(params: Params | None, changes: dict[str, Any], *other_keywords: str) -> Params:
    """Return `params` with `changes` applied, if an environment supports the result."""
    params = Params() if params is None else params
    check_params(params, Params)
    changes = dict(changes)
    groups = changes.pop("groups", params.groups)
    world_changes = {name: value for name, value in changes.items() if "." not in name}
    resolved_changes = validate_keywords(world_changes, Params, ["groups", *other_keywords])
    # One `replace`, since `groups` may fit only the new `width` and `height`.
    params = replace(params, groups=groups, **resolved_changes).changed(changes)
    if params.learner_classes:
        raise InputError(
            "An environment cannot run a Python learner. Use it as your agent instead."
        )
    if params.evolves:
        raise InputError(
            "An episode is one life, so an environment cannot have evolution. "
            "generation_length must be 0 in every group."
        )
    if not params.critters:
        raise InputError("An environment needs at least one critter; got critters=0.")
    return params


def _as_networks(params: Params) -> list[Group]:
    """Return the groups as networks: an observation is a feature vector whatever `memory` is."""
    return [replace(group, memory="network") for group in params.all_groups]


class WorldAdapter:
    """One episode's world. `index` is a critter's index. Actions must be validated already."""

    def __init__(self, params: Params, seed: int | None, rng: np.random.Generator) -> None:
        self.world = World(params, derive_simulation_seed(seed, rng))
        self._observation_specs = create_observation_specs(_as_networks(params), params.day_length)
        group_indices = self.world.state.bodies["group"]
        self._input_counts = self._observation_specs["input_count"][group_indices].tolist()

    @cached_property
    def _loops(self) -> engine.Loops:
        return engine.get_loops(self.world.state)

    def __getstate__(self) -> dict[str, Any]:
        """Omit the compiled loops, which cannot be pickled."""
        return {name: value for name, value in vars(self).items() if name != "_loops"}

    @staticmethod
    def iter_observation_spaces(params: Params) -> Iterator[Space[Any]]:
        """Yield a separate space for each critter."""
        for group in _as_networks(params):
            yield from (
                Box(0, 1, (group.shape.input_count,), np.float32) for _ in range(group.count)
            )

    @staticmethod
    def create_action_space() -> Space[Any]:
        return Discrete(ACTION_COUNT)

    def get_observation(self, index: int) -> Observation:
        state = self.world.state
        observation = np.zeros(self._input_counts[index], np.float32)
        engine.encode_observation.call_unchecked(
            state.grid, state.bodies, index, self._observation_specs, observation
        )
        return observation

    def set_action(self, index: int, action: int) -> None:
        self.world.state.bodies["forced_action"][index] = action

    def step_world(self) -> None:
        self._loops.run.call_unchecked(self.world.state, 1, 0, 0, None, 0)

    def step_critter(self, index: int) -> int:
        """Run the turn of critter `index`, and return the index of the next critter to act."""
        return self._loops.run_turn.call_unchecked(self.world.state, index)

    def get_reward(self, index: int) -> float:
        return float(self.world.state.last["reinforcement"][index])

    def is_dead(self, index: int) -> bool:
        return not self.world.state.bodies["alive"][index]

    def build_info(self, index: int) -> Info:
        bodies = self.world.state.bodies
        return {
            "strength": bodies["strength"].item(index),
            "outcome": OUTCOMES[bodies["outcome"].item(index)],
        }
