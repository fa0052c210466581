"""A copy of everything that the Tasks workspace draws."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats, Integers
from smarts.tasks.generic.definition import TaskDefinition
from smarts.tasks.generic.params import TaskParams
from smarts.tasks.runner.task import Task, TaskCurves, TaskStepReport


class TaskSnapshot(NamedTuple):
    definition: TaskDefinition
    seed: int
    params: TaskParams
    note: str
    steps: int
    episodes: int
    changes: Sequence[tuple[int, str]]
    observation: int
    action_names: Sequence[str]
    action_masks: NDArray[np.bool_]  # these four are [observation, action]
    q_values: Floats
    optimal_q_values: Floats | None
    update_counts: Integers
    last_step: TaskStepReport | None
    curves: TaskCurves
    map_contents: frozenset[str] = frozenset()


def take_task_snapshot(task: Task) -> TaskSnapshot:
    return TaskSnapshot(
        definition=task.definition,
        seed=task.seed,
        params=task.params,
        note=task.note,
        steps=task.steps,
        episodes=task.episodes,
        changes=task.changes,
        observation=task.observation,
        action_names=task.action_names,
        action_masks=task.on_offer,
        q_values=task.q,
        optimal_q_values=task.q_optimal,
        update_counts=task.counts,
        last_step=task.last_step,
        curves=task.curves,
    )
