"""Cell types, and the outcome and reward of moving into each."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple


class Texture(IntEnum):
    EMPTY = 0
    PLANT = 1
    ROCK = 2
    CRITTER = 3
    BERRY = 4


class Outcome(IntEnum):
    """The outcome of an action."""

    MOVED = 0
    ATE = 1  # rewarded with `eating_reward`: a plant, or at night a berry
    BUMPED_ROCK = 2
    BUMPED_CRITTER = 3
    TURNED = 4
    RESTED = 5
    NONE = 6  # no step taken yet
    ATE_BERRY = 7  # rewarded with `berry_reward`: a berry, or at night a plant


class CellSpec(NamedTuple):
    letters: str  # the symbols accepted on a map; SMARTS writes the first
    outcome: Outcome
    reward: Callable[[Any], float]  # takes the world's `Params`
    blocks: bool = False
    is_food: bool = False  # when eaten, it respawns on a random empty cell
    count_parameter: str = ""  # the `Params` field of its count; if "", it cannot be painted


CELL_SPECS = {
    Texture.EMPTY: CellSpec(".", Outcome.MOVED, lambda _: 0),
    Texture.PLANT: CellSpec(
        "Pp*",
        Outcome.ATE,
        lambda params: params.eating_reward,
        is_food=True,
        count_parameter="plants",
    ),
    Texture.ROCK: CellSpec(
        "Rr#",
        Outcome.BUMPED_ROCK,
        lambda params: -params.bump_punishment,
        blocks=True,
        count_parameter="rocks",
    ),
    Texture.CRITTER: CellSpec(
        "Cc", Outcome.BUMPED_CRITTER, lambda params: -params.bump_punishment, blocks=True
    ),
    Texture.BERRY: CellSpec(
        "Bb%",
        Outcome.ATE_BERRY,
        lambda params: params.berry_reward,
        is_food=True,
        count_parameter="berries",
    ),
}
NIGHT_CELL_SPECS = CELL_SPECS | {
    Texture.PLANT: CELL_SPECS[Texture.BERRY],
    Texture.BERRY: CELL_SPECS[Texture.PLANT],
}
TEXTURE_BY_COUNT_PARAMETER = {
    spec.count_parameter: texture for texture, spec in CELL_SPECS.items() if spec.count_parameter
}
BUMP_OUTCOMES = [spec.outcome for spec in CELL_SPECS.values() if spec.blocks]
EAT_OUTCOMES = [spec.outcome for spec in CELL_SPECS.values() if spec.is_food]
