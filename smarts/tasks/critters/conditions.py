"""The conditions under which the parameters of a critter world have an effect."""

import numpy as np
from numpy.typing import NDArray

from smarts.params.conditions import Condition, Context, require_of_built_in
from smarts.tasks.critters.cell_types import TEXTURE_BY_COUNT_PARAMETER, Texture

SEVERAL_CRITTERS = "several critters"


def find_map_contents(cells: NDArray[np.uint8]) -> frozenset[str]:
    """Return `Context.map_contents` for a grid, which may have been edited since it was created."""
    contents = {
        name
        for name, texture in TEXTURE_BY_COUNT_PARAMETER.items()
        if (cells == texture.value).any()
    }
    if np.count_nonzero(cells == Texture.CRITTER.value) > 1:
        contents.add(SEVERAL_CRITTERS)
    return frozenset(contents)


def _has_item(context: Context, name: str) -> bool:
    return name in context.map_contents or getattr(context.params, name) > 0


# A hidden layer's output scale S depends on these three rewards even if they are never received.


def _uses_eating_reward(context: Context) -> bool:
    applies_at_night = context.params.day_length and _has_item(context, "berries")
    return bool(_has_item(context, "plants") or applies_at_night or context.agent.hidden_units)


def _uses_berry_reward(context: Context) -> bool:
    applies_at_night = context.params.day_length and _has_item(context, "plants")
    sets_scale = context.agent.hidden_units and context.params.pays_berry_reward
    return bool(_has_item(context, "berries") or applies_at_night or sets_scale)


def _uses_bump_punishment(context: Context) -> bool:
    has_neighbours = context.params.critters > 1 or SEVERAL_CRITTERS in context.map_contents
    return bool(_has_item(context, "rocks") or has_neighbours or context.agent.hidden_units)


USES_EATING_REWARD = Condition("there are plants, or berries and nights", _uses_eating_reward)
USES_BERRY_REWARD = Condition("there are berries, or plants and nights", _uses_berry_reward)
USES_BUMP_PUNISHMENT = Condition("there are rocks or several critters", _uses_bump_punishment)
HAS_NO_BERRIES = Condition("berries is 0", lambda context: not context.params.berries)
HAS_NO_NIGHTS = Condition("day_length is 0", lambda context: not context.params.day_length)

IS_BUILT_IN = Condition("the learner is built in", lambda context: not context.agent.learner)
IS_NETWORK = Condition("memory is network", lambda context: context.agent.memory == "network")
IS_NOT_FROZEN = require_of_built_in("frozen is false", lambda group: not group.frozen)
EVOLVES = require_of_built_in("generation_length is above 0", lambda group: group.evolves)
MUTATES = require_of_built_in("mutation_rate is above 0", lambda group: group.mutation_rate)
