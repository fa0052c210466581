"""How a task's run starts. In TOML, `task = "bandit"` and then its parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from smarts.errors import InputError
from smarts.params.learner_class_field import LearnerClass
from smarts.simulation.scenario import Scenario, ScenarioSize
from smarts.storage.toml_io import pop_text
from smarts.tasks.generic.definition import TaskDefinition
from smarts.tasks.generic.params import TaskParams
from smarts.tasks.registry import TASKS, get_definition

FIRST_INTERVAL = 1  # steps between the samples of the curves, at the start of a run
NO_LEARNER_MESSAGE = "A Python learner runs in a world or a maze, but not in a task."


def list_plot_titles(definition: TaskDefinition) -> dict[str, str]:
    titles = {"reward": "Reward per step"}
    titles |= {name: share.title for name, share in definition.shares.items()}
    if definition.params_class.HAS_EPISODES:
        titles |= {"steps": "Steps per episode", "return": "Return per episode"}
    return titles | {"total-reward": "Total reward"}


@dataclass(frozen=True, kw_only=True)
class TaskScenario(Scenario[TaskParams]):
    KIND = "task"
    KEYS = (
        "seed",
        "note",
        "task",
        *{name: None for task in TASKS.values() for name in task.params_class.get_fields()},
    )
    PLOTS: ClassVar = {
        name: title for task in TASKS.values() for name, title in list_plot_titles(task).items()
    }

    name: str

    @property
    def definition(self) -> TaskDefinition:
        return TASKS[self.name]

    @classmethod
    def _parse_values(cls, values: dict[str, Any], seed: int | None) -> Self:
        definition = get_definition(pop_text(values, "task"))
        return cls(name=definition.name, params=definition.params_class().changed(values))

    def _serialize_values(self) -> dict[str, Any]:
        return {"task": self.name} | self.params.as_dict()

    def _add_learner(self, learner: LearnerClass, keep_built_in: bool) -> Self:
        raise InputError(NO_LEARNER_MESSAGE)

    @property
    def plot_titles(self) -> Mapping[str, str]:
        return list_plot_titles(self.definition)

    @property
    def size(self) -> ScenarioSize:
        observation_count = self.definition.count_observations(self.params)
        description = f"A new agent in the task “{self.name}”"
        return ScenarioSize(description, 1, observation_count, 1, FIRST_INTERVAL)
