"""Migrations from earlier file versions. All code for old formats is here, and is frozen."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smarts.storage.archive import Archive, Shape

# A function that builds a column from its shape, or None for a member of the same name and dtype.
type Source = Callable[[Shape], NDArray[Any]] | None
type Tables = dict[str, dict[str, Source]]

_EXPLORATIONS = ["age", "epsilon", "falling-epsilon", "random", "proportional"]
_NAMES = {
    "exploration": _EXPLORATIONS,
    "next_exploration": _EXPLORATIONS,
    "update": ["q-learning", "sarsa"],
}
_OUTCOMES = "moved ate bumped_rock bumped_critter turned rested"
_HISTORY = "critter_steps meals bumps rests turns reinforcement strength alive"
_TOTALS = {
    "world": "critters alive diverged critter_steps meals bumps rests reinforcement",
    "maze": "episodes goals reward path_length shortest_length optimal",
}
_METRICS = {
    "world": "late_meals late_bumps late_rests late_reinforcement final_strength share_alive",
    "maze": "share_optimal distance late_reward late_goals",
}
_PLOTS = {
    "Reinforcement per step": "reinforcement",
    "Meals, bumps, rests per step": "behaviour",
    "Strength and number alive": "survival",
    "Meals per step": "meals",
    "Bumps per step": "bumps",
    "Rests per step": "rests",
    "Strength": "strength",
    "Number alive": "alive",
    "Followed weight or Q-value": "followed",
    "Steps per episode": "steps",
    "Return per episode": "return",
    "Distance from optimal": "distance",
    "Cells with an optimal action": "optimal-cells",
}


def upgrade_toml(document: dict[str, Any], version: int) -> None:
    """Replace a version 1 lesson's plot titles with plot ids, in place."""
    lesson = document.get("lesson")
    if version == 1 and isinstance(lesson, dict):
        for key, plots in lesson.items():
            if key.strip().lower() == "plots" and isinstance(plots, list):
                lesson[key] = [_PLOTS.get(str(title).strip(), title) for title in plots]


def upgrade_archive(archive: Archive) -> None:
    if archive.version < 2:
        _add_column_names(archive)
    if archive.version < 3 and archive.kind == "world":
        _widen_observations(archive)


def _widen_observations(archive: Archive) -> None:
    """Convert observations from two bits for each sensor to four."""

    def read_widened(read_column: Any, shape: Shape) -> NDArray[Any]:
        old = read_column(shape).astype(np.int64)
        new = sum((old >> 2 * sensor & 3) << 4 * sensor for sensor in range(6))
        return np.where(old >> 12, -1, new)

    for name in "last/state", "bodies/next_state":
        read_column = archive.derived.get(name) or partial(archive.read_unchecked_array, name, "u4")
        archive.derived[name] = partial(read_widened, read_column)


def _add_column_names(archive: Archive) -> None:
    """Add column names to a version 1 archive.

    Its columns are identified by position, and its critters and mazes have different records.
    """
    map_tables = _TABLE_MAPPERS.get(archive.kind)
    if not map_tables:
        return
    archive.record["columns"] = {}
    for table, columns in map_tables(archive).items():
        archive.record["columns"][table] = {name: _NAMES.get(name, []) for name in columns}
        archive.derived |= {f"{table}/{name}": source for name, source in columns.items() if source}


def _map_unchanged(names: str) -> dict[str, Source]:
    return dict.fromkeys(names.split())


def _map_renamed(archive: Archive, prefix: str, **members: str) -> dict[str, Any]:
    """Return a reader for each of `members`, whose values are "old_name dtype"."""
    return {
        name: partial(
            archive.read_unchecked_array,
            f"{prefix}/{specification.split()[0]}",
            specification.split()[1],
        )
        for name, specification in members.items()
    }


def _map_split_array(
    archive: Archive, member: str, dtype: str, names: Sequence[str], before_last: bool = False
) -> dict[str, Source]:
    def read_column(index: int, shape: Shape) -> NDArray[Any]:
        axis = len(shape) - before_last
        array = archive.read_unchecked_array(
            member, dtype, (*shape[:axis], len(names), *shape[axis:])
        )
        return np.asarray(array.take(index, axis))

    return {name: partial(read_column, index) for index, name in enumerate(names)}


def _map_last_step(archive: Archive, prefix: str, read_earlier_q: Any) -> dict[str, Any]:
    """Return readers for the step columns that worlds and mazes share.

    `read_earlier_q` reads the Q-values that SARSA drew the action from.
    """
    float_names = ("outputs", "reinforcement", "next_value", "learning_rate", "discount_rate")
    last_step = _map_renamed(archive, prefix, **{name: f"{name} f8" for name in float_names})
    last_step |= _map_renamed(archive, prefix, action="action i1", next_action="next_action i1")
    last_step |= _map_renamed(archive, prefix, driven="driven u1", chosen_earlier="planned u1")
    last_step |= _map_renamed(archive, prefix, exploration="rule u1", parameter="dial f8")
    return last_step | {
        "update": lambda shape: last_step["next_action"](shape) >= 0,
        "drawn_from": lambda shape: np.where(
            last_step["chosen_earlier"]((shape[0], 1)),
            read_earlier_q(shape),
            last_step["outputs"](shape),
        ),
    }


def _map_world_tables(archive: Archive) -> Tables:
    plans = _map_renamed(archive, "plans", earlier="outputs f8", next_q="next_outputs f8")
    plans |= _map_renamed(archive, "plans", next_parameter="dial f8", next_exploration="rule u1")
    last_step = _map_last_step(archive, "decisions", plans.pop("earlier")) | plans
    last_step |= _map_renamed(
        archive, "decisions", state="felt i2", target="target f8", effort="effort f8"
    )
    last_step |= _map_renamed(archive, "decisions", corrected="learned u1")
    outcomes = [f"outcomes.{name}" for name in _OUTCOMES.split()]
    return {
        "bodies": _map_unchanged(
            "strength reinforcement age row column heading group outcome command"
        )
        | _map_unchanged("alive removed diverged")
        | _map_split_array(archive, "bodies/outcomes", "i8", outcomes)
        | _map_renamed(
            archive, "decisions", next_state="next_felt i2", next_action="next_action i1"
        ),
        "last": last_step,
        "group_curves": _map_split_array(archive, "history/groups", "f8", _HISTORY.split()),
        "critter_curves": _map_split_array(archive, "history/critters", "f8", _HISTORY.split()),
    }


def _map_maze_tables(archive: Archive) -> Tables:
    old_readers = _map_renamed(
        archive, "last", earlier="planned_on f8", action_mask="offer u1", q="next_outputs f8"
    )
    last_step = _map_last_step(archive, "last", old_readers["earlier"])
    read_unmasked = last_step["drawn_from"]

    def build_mask_offsets(action_mask: NDArray[Any]) -> NDArray[Any]:
        return np.where((action_mask >> np.arange(4) & 1) | (action_mask == 0), 0, -np.inf)

    def read_next_q(shape: Shape) -> NDArray[Any]:
        """Read the next Q-values and apply the action mask, which version 1 did not store."""
        height, width = archive.get_count("height", 1002), archive.get_count("width", 1002)
        is_open = np.pad(archive.read_unchecked_array("tiles", "u1", (height, width)) != 1, 1)
        row, column = divmod(
            int(archive.read_array("agent/cell", "u4", (), (0, height * width - 1))), width
        )
        open_neighbours = is_open[
            [row, row + 1, row + 2, row + 1], [column + 1, column + 2, column + 1, column]
        ]
        allows_bumps = archive.get_value("params", dict).get("walls") == "bump"
        return np.asarray(
            old_readers["q"](shape)
            + build_mask_offsets(np.array(open_neighbours @ [1, 2, 4, 8] * (not allows_bumps)))
        )

    last_step |= _map_unchanged("direction entered tile") | _map_renamed(
        archive, "last", state="cell u4"
    )
    last_step |= _map_renamed(
        archive, "last", next_parameter="next_dial f8", next_exploration="next_rule u1"
    )
    last_step |= _map_renamed(archive, "last", corrected="traces u4") | {
        "drawn_from": lambda shape: (
            read_unmasked(shape) + build_mask_offsets(old_readers["action_mask"]((1, 1)))
        ),
        "next_q": read_next_q,
        "target": lambda shape: (
            last_step["reinforcement"](shape)
            + last_step["discount_rate"](shape) * last_step["next_value"](shape)
        ),
    }
    by_step = ["episodes", "goals", "reward", "distance", "share_optimal"]
    return {
        "agent": _map_unchanged(
            "episodes goals reward ended_at_step ended_at_reward cell traces command"
        )
        | _map_unchanged("diverged")
        | _map_renamed(
            archive, "agent", age="step i8", next_state="cell u4", next_action="plan i1"
        ),
        "last": last_step,
        "traces": _map_unchanged("action eligibility")
        | _map_renamed(archive, "traces", state="unit u4"),
        "by_step": _map_split_array(archive, "history/by_step", "f8", by_step),
        "by_episode": _map_split_array(archive, "history/by_episode", "f8", ["steps", "reward"]),
    }


def _map_experiment_tables(archive: Archive) -> Tables:
    kind = "maze" if archive.get_value("subject", str) == "maze" else "world"
    return {
        "totals": _map_split_array(archive, "totals", "f8", _TOTALS[kind].split()),
        "outcomes": _map_split_array(archive, "outcomes", "f8", _METRICS[kind].split()),
        "curves": _map_split_array(
            archive, "curves", "f4", _METRICS[kind].split(), before_last=True
        ),
    }


_TABLE_MAPPERS = {
    "world": _map_world_tables,
    "maze": _map_maze_tables,
    "experiment": _map_experiment_tables,
}
