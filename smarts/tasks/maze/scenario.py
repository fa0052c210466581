"""How a maze starts: from a built-in name, a text file, or TOML with parameters as well."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar, Self

from smarts.errors import InputError, make_unknown_name_error
from smarts.params.fields import Count
from smarts.params.limits import MAX_STEPS
from smarts.params.settings import normalize_name
from smarts.simulation.scenario import Scenario, ScenarioSize
from smarts.storage.files import RESOURCES
from smarts.storage.toml_io import (
    MAX_TEXT_BYTES,
    normalize_keys,
    parse_toml,
    pop_text,
    read_text,
)
from smarts.tasks.maze.custom_cells import parse_custom_cells, serialize_custom_cells
from smarts.tasks.maze.generator import labyrinth
from smarts.tasks.maze.layout import CustomCell, Plan, Tile
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.parsers import parse_maze_text
from smarts.tasks.maze.search import find_shortest_path_length
from smarts.tasks.maze.state import compute_first_interval

TOPICS = {
    "Finding a way": {
        "obstacle-course": "Obstacle course",
        "mosquitoes-and-mangoes": "Mosquitoes and mangoes",
        "labyrinth": "Labyrinth",
    },
    "Values and planning": {
        "jumps": "Jumps",
        "corners": "Corners",
        "four-by-three": "Four by three",
        "book-grid": "Book grid",
    },
    "Risk and slipping": {
        "bridge": "Bridge",
        "two-exits": "Two exits",
        "frozen-lake": "Frozen lake",
        "slippery-lake": "Slippery lake",
    },
    "Comparing learners": {
        "windy": "Windy",
        "cliff-walk": "Cliff walk",
        "noisy-steps": "Noisy steps",
    },
    "Learning with a model": {"dyna": "Dyna", "shortcut": "Shortcut"},
}
BUILT_IN = {name: title for mazes in TOPICS.values() for name, title in mazes.items()}
MAZE_DIRECTORY = RESOURCES / "mazes"
CHANGE_STEP = Count("A change's step", "", 1, MAX_STEPS)


def match_built_in_name(raw_name: str) -> str | None:
    """Return the one name that contains `raw_name`, or None. `lake` means the slippery lake."""
    name = normalize_name(raw_name).replace("_", "-")
    if name == "lake":
        return "slippery-lake"
    matches = [full_name for full_name in BUILT_IN if name in full_name]
    return matches[0] if len(matches) == 1 and len(name) > 3 else None


def resolve_built_in_name(raw_name: str) -> str:
    """Like `match_built_in_name`, but raise InputError if there is no match."""
    if name := match_built_in_name(raw_name):
        return name
    raise make_unknown_name_error("maze", raw_name, BUILT_IN)


@dataclass(frozen=True, kw_only=True)
class MazeScenario(Scenario[MazeParams]):
    KIND = "maze"
    KEYS = ("seed", "note", "maze", "cells", "changes", *MazeParams.get_fields())
    PLOTS: ClassVar = {
        "steps": "Steps per episode",
        "return": "Return per episode",
        "distance": "Distance from optimal",
        "optimal-cells": "Cells with an optimal action",
    }

    plan: Plan

    @classmethod
    def from_plan(cls, plan: Plan) -> Self:
        """Use the default parameters, but raise γ if the discounted goal reward would underflow."""
        move_count = find_shortest_path_length(plan) or 0
        default_rate = MazeParams.discount_rate
        candidates = (default_rate, 0.9, 0.99, 0.999, 0.9999)
        rate = next(candidate for candidate in candidates if candidate**move_count > 1e-200)
        note = ""
        if rate != default_rate:
            note = (
                f"The goal is {move_count:,} moves away, "
                f"so γ starts at {rate} instead of {default_rate}."
            )
        return cls(plan=plan, params=MazeParams(discount_rate=rate), note=note)

    @classmethod
    def from_built_in(cls, raw_name: str, seed: int = 0) -> MazeScenario:
        """Load a built-in maze. `seed` affects only the labyrinth."""
        name = resolve_built_in_name(raw_name)
        return cls.from_plan(labyrinth(seed=seed)) if name == "labyrinth" else cls._from_file(name)

    @classmethod
    @cache
    def _from_file(cls, name: str) -> MazeScenario:
        if name == "obstacle-course":
            return cls.from_plan(parse_maze_text(read_text(MAZE_DIRECTORY / f"{name}.txt")))
        return cls.from_dict(parse_toml(read_text(MAZE_DIRECTORY / f"{name}.toml")))

    @classmethod
    def from_saved(cls, document: Mapping[str, Any]) -> Self:
        values = dict(document)
        plan = _pop_plan(values, Plan.from_compact_text)
        return replace(cls.from_dict({**values, "maze": "S$"}), plan=plan)

    @classmethod
    def _parse_values(cls, values: dict[str, Any], seed: int | None) -> MazeScenario:
        """Parse `values`, in which `maze` is the name of a built-in maze or a drawing."""
        maze = pop_text(dict(values), "maze", MAX_TEXT_BYTES)
        if not ("\n" in maze or "$" in maze or maze.isupper() or "cells" in values):
            if "changes" in values:
                raise InputError("[[changes]] go with a drawing, not with a maze's name.")
            return cls.from_built_in(values.pop("maze", ""), seed or 0).changed(values)
        # An unreachable goal is an error, unless a change or the wind may make it reachable.
        needs_reachable_goal = not values.keys() & {"changes", "wind"}

        def parse_drawing(text: str, cells: Mapping[str, CustomCell]) -> Plan:
            plan = parse_maze_text(text, cells, needs_goal=False)
            if needs_reachable_goal and Tile.GOAL in plan.tiles:
                return parse_maze_text(text, cells)
            return plan

        plan = _pop_plan(values, parse_drawing)
        scenario = cls.from_plan(plan).changed(values)
        has_exit = plan.goals.any() or Tile.HOLE in plan.tiles
        if scenario.params.discount_rate == 1 and not has_exit:
            raise InputError(
                "With γ = 1 and no goal, no episode ends and the values are infinite. "
                "Mark a goal with $, or lower γ."
            )
        return scenario

    def _serialize_values(self) -> dict[str, Any]:
        values = self.params.as_dict() | {"maze": self.plan.to_compact_text()}
        if cells := self.plan.all_custom_cells:
            values["cells"] = serialize_custom_cells(cells)
        if changes := self.plan.changes:
            values["changes"] = [
                {"step": step, "maze": plan.to_compact_text()} for step, plan in changes
            ]
        return values

    @property
    def map_contents(self) -> frozenset[str]:
        return self.plan.tile_names

    @property
    def size(self) -> ScenarioSize:
        height, width = self.plan.tiles.shape
        description = f"A new agent in a {width} × {height} maze"
        turns_per_step = 1 + self.params.planning_steps
        return ScenarioSize(
            description, 1, height * width, turns_per_step, compute_first_interval(self.plan)
        )


def _pop_plan(
    values: dict[str, Any], parse_text: Callable[[str, Mapping[str, CustomCell]], Plan]
) -> Plan:
    """Remove `maze`, `cells` and `changes` from `values`, and build the plan from them."""
    cells = parse_custom_cells(values.pop("cells", {}))
    changes = values.pop("changes", [])

    def read_stage(table: dict[str, Any], label: str) -> Plan:
        text = pop_text(table, "maze", MAX_TEXT_BYTES)
        try:
            return parse_text(text, cells)
        except InputError as error:
            raise InputError(f"in the drawing{label}: {error}") from error

    stages = {0: read_stage(values, "")}
    if not (isinstance(changes, list) and all(isinstance(change, dict) for change in changes)):
        raise InputError("Head each change with [[changes]], in double brackets.")
    for change in map(normalize_keys, changes[:101]):
        if unknown_keys := change.keys() - {"step", "maze"}:
            raise InputError(
                f"{min(unknown_keys)} is not part of a change, so move it above [[changes]]."
            )
        step = CHANGE_STEP.validate_value(change.get("step", ""))
        if step in stages:
            raise InputError(f"There are two changes at step {step:,}.")
        stages[step] = read_stage(change, f" for step {step:,}")
    return Plan.from_stages(stages)
