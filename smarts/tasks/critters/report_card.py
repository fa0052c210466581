"""Evaluates a critter's greedy action in standard observations, against the current rewards."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smarts.tasks.critters.brain import PolicyOutput
from smarts.tasks.critters.cell_types import CELL_SPECS, NIGHT_CELL_SPECS, Texture
from smarts.tasks.critters.observation import ALL_EMPTY, SENSOR_NAMES, Situation, list_sensors
from smarts.tasks.critters.params import Group, Params
from smarts.tasks.critters.state import ACTION_NAMES, Action

TURN_ACTIONS = frozenset(Action) - {Action.MOVE, Action.REST}
NEW_NEIGHBOURS_PER_MOVE = 3  # cells that become adjacent after a move


class Probe(NamedTuple):
    title: str
    situation: Situation
    sensible_actions: frozenset[Action]
    advice: str


class ProbeResult(NamedTuple):
    """One line of a report card."""

    title: str
    situation: Situation
    action: Action | None  # the greedy action; None if several tie
    chance: float  # the probability of that action, at the current age
    sensible: bool
    advice: str

    @property
    def action_description(self) -> str:
        if self.action is None:
            return "has no favourite"
        verb, _, angle = ACTION_NAMES[self.action].partition(" ")
        if self.action == Action.MOVE:
            return f"{verb}s ahead"
        return f"{verb}s {angle}".strip()


class ReportCard(tuple[ProbeResult, ...]):
    @property
    def score(self) -> int:
        """The number of probes with a sensible greedy action."""
        return sum(result.sensible for result in self)

    def __str__(self) -> str:
        return "\n".join(
            f"{result.title:<26}{result.action_description:<18}"
            + ("sensible" if result.sensible else f"better: {result.advice}")
            for result in self
        )


def evaluate_probes(what_if: Callable[..., PolicyOutput], probes: Sequence[Probe]) -> ReportCard:
    """Evaluate `probes`. It calls only `what_if`, so it supports every approximator and learner."""
    results = []
    for title, situation, sensible_actions, advice in probes:
        output = what_if(*situation)
        # A custom learner with a `choose` method may have no Q-values.
        preferences = output.outputs if np.ptp(output.outputs) else output.probabilities
        greedy_actions = np.flatnonzero(preferences == preferences.max()).tolist()
        action = Action(greedy_actions[0]) if len(greedy_actions) == 1 else None
        probability = float(output.probabilities[greedy_actions[0]])
        results.append(
            ProbeResult(
                title,
                situation,
                action,
                probability,
                sensible_actions.issuperset(greedy_actions),
                advice,
            )
        )
    return ReportCard(results)


def build_probes(group: Group, params: Params, cells: NDArray[np.uint8]) -> list[Probe]:
    is_search_profitable = _is_search_profitable(params, cells)
    return [
        Probe(
            title,
            _build_situation(*spec),
            *_find_sensible_actions(params, is_search_profitable, *spec),
        )
        for title, spec in _iter_probe_specs(group, params)
    ]


def _iter_probe_specs(
    group: Group, params: Params
) -> Iterator[tuple[str, tuple[Texture, int, bool, bool]]]:
    """Yield each probe's title and its (texture, sensor, is_far, night)."""
    foods = [Texture.PLANT, Texture.BERRY] if params.has_berries else [Texture.PLANT]
    day_suffix = ", by day" if params.day_length else ""
    sensors = list_sensors(group.sensors)
    for sensor in sensors:
        yield f"Plant {SENSOR_NAMES[sensor]}{day_suffix}", (Texture.PLANT, sensor, False, False)
    if params.has_berries:
        yield f"Berry ahead{day_suffix}", (Texture.BERRY, 0, False, False)
    if params.day_length:
        for food in foods:
            yield f"{food.name.title()} ahead, at night", (food, 0, False, True)
    if group.observation_spec.has_sight:
        for sensor in sensors[:2]:
            yield f"Plant far {SENSOR_NAMES[sensor]}", (Texture.PLANT, sensor, True, False)
    yield "Rock ahead", (Texture.ROCK, 0, False, False)
    yield "Nothing around", (Texture.EMPTY, 0, False, False)


def _build_situation(texture: Texture, sensor: int, is_far: bool, night: bool) -> Situation:
    textures = (*ALL_EMPTY[:sensor], texture, *ALL_EMPTY[sensor + 1 :])
    return (
        Situation(ALL_EMPTY, textures, night) if is_far else Situation(textures, ALL_EMPTY, night)
    )


def _get_action_costs(params: Params) -> dict[Action, float]:
    turn_costs = dict.fromkeys(TURN_ACTIONS, params.turn_punishment)
    return {Action.MOVE: params.move_punishment, **turn_costs, Action.REST: params.rest_punishment}


def _is_better_than_idling(params: Params, reward: float, move_count: int, turn_count: int) -> bool:
    cost = move_count * params.move_punishment + turn_count * params.turn_punishment
    return reward - cost > -(move_count + turn_count) * min(_get_action_costs(params).values())


def _is_search_profitable(params: Params, cells: NDArray[np.uint8]) -> bool:
    """Return whether, by day, a move plus eating any food it reveals is better than idling."""
    net_rewards = [
        np.count_nonzero(cells == food.value)
        * (cell_spec.reward(params) - params.move_punishment - params.turn_punishment)
        for food, cell_spec in CELL_SPECS.items()
        if cell_spec.is_food and _is_better_than_idling(params, cell_spec.reward(params), 1, 1)
    ]
    return bool(net_rewards) and _is_better_than_idling(
        params, NEW_NEIGHBOURS_PER_MOVE * sum(net_rewards) / cells.size, 1, 0
    )


def _find_sensible_actions(
    params: Params,
    is_search_profitable: bool,
    texture: Texture,
    sensor: int,
    is_far: bool,
    night: bool,
) -> tuple[frozenset[Action], str]:
    """Return the sensible actions for a probe, and the advice to show for any other action."""
    cell_spec = (NIGHT_CELL_SPECS if night else CELL_SPECS)[texture]
    approach_actions = frozenset([Action(sensor)])
    name = texture.name.lower()
    if cell_spec.is_food:
        if _is_better_than_idling(params, cell_spec.reward(params), 1 + is_far, sensor > 0):
            instruction = f"turn {60 * sensor}°, to face" if sensor else "move, to reach"
            return approach_actions, f"{instruction} the {name}."
        if not (is_far and not sensor):  # a step towards it does no harm
            return frozenset(Action) - approach_actions, f"leave the {name}, which does not pay."
    if is_search_profitable and cell_spec.blocks:
        return TURN_ACTIONS, "turn away, and search on."
    if is_search_profitable:
        return frozenset([Action.MOVE]), "move, to search for food."
    costs = _get_action_costs(params)
    if cell_spec.blocks:
        costs[Action.MOVE] -= cell_spec.reward(params)
    cheapest_actions = frozenset(
        action for action in Action if costs[action] == min(costs.values())
    )
    return (
        cheapest_actions,
        f"{ACTION_NAMES[max(cheapest_actions)].split()[0]}, since searching does not pay.",
    )
