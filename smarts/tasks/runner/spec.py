"""`Task` as a simulation type."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

from smarts.params.settings import Settings
from smarts.simulation.base import Simulation
from smarts.simulation.metrics import MetricSet
from smarts.simulation.spec import CompileJob, SimulationSpec
from smarts.tasks.generic.environment import get_loop_key
from smarts.tasks.registry import DEFAULT_TASK, TASKS
from smarts.tasks.runner.metrics import get_metric_sets
from smarts.tasks.runner.scenario import TaskScenario
from smarts.tasks.runner.task import Task


class TaskSpec(SimulationSpec[TaskScenario]):
    model_class = Task
    scenario_class = TaskScenario
    params_class = TASKS[DEFAULT_TASK].params_class
    command = "task"
    identifying_keys = ("task",)
    built_in_names = tuple(TASKS)

    def get_metric_sets(
        self, source: TaskScenario | Simulation[Any, Any]
    ) -> Mapping[str, MetricSet]:
        return get_metric_sets(cast(TaskScenario | Task, source).name)

    def estimate_cost(self, scenario: TaskScenario, step_count: int) -> float:
        action_count = len(scenario.definition.list_actions(scenario.params))
        return step_count * (1 + action_count / 8) + scenario.size.cell_count

    def list_params_classes(self) -> Mapping[str, type[Settings]]:
        return {f"parameters of {name}": task.params_class for name, task in TASKS.items()}

    def start_built_in(self, name: str, seed: int | None) -> Task:
        return Task(name, seed=seed)

    def list_compile_jobs(self, scenarios: Sequence[TaskScenario]) -> list[CompileJob]:
        scenario_by_loop = {
            get_loop_key(scenario.definition, scenario.params): scenario for scenario in scenarios
        }
        return [partial(_compile_loop, scenario) for scenario in scenario_by_loop.values()]

    def list_extra_compile_jobs(self) -> list[CompileJob]:
        return self.list_compile_jobs([Task(name, seed=0).scenario for name in TASKS])


def _compile_loop(scenario: TaskScenario) -> None:
    scenario.start(0).step(0)


TASK_SPEC = TaskSpec()
