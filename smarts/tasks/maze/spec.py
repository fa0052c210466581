"""The maze as a simulation type."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar

from smarts.agents.registry import AGENTS
from smarts.errors import InputError
from smarts.params.learner_class_field import MissingLearner
from smarts.simulation.base import Simulation
from smarts.simulation.metrics import MetricSet
from smarts.simulation.spec import CompileJob, ExperimentPreset, SimulationSpec
from smarts.tasks.maze.dynamic_programming import PLANNING_METHOD
from smarts.tasks.maze.experiment_metrics import MAZE_METRIC_SETS
from smarts.tasks.maze.loader import import_scenario
from smarts.tasks.maze.maze import Maze, warm_up
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.scenario import BUILT_IN, MazeScenario, match_built_in_name
from smarts.tasks.maze.solver_budget import start_graded_maze


class MazeSpec(SimulationSpec[MazeScenario]):
    model_class = Maze
    scenario_class = MazeScenario
    params_class = MazeParams
    command = "maze"
    identifying_keys = ("maze", "cells")
    built_in_names = tuple(BUILT_IN)
    planning_method_field = PLANNING_METHOD
    presets: ClassVar = {
        "Book figure: the cliff": ExperimentPreset(  # Sutton and Barto, example 6.6
            lambda: MazeScenario.from_built_in("cliff-walk").changed({"learning_rate": 0.5}),
            vary={"update": ("q-learning", "sarsa", "expected-sarsa")},
            repeats=100,
            seed=1,
            episodes=500,
        ),
        "Book figure: Dyna": ExperimentPreset(  # Sutton and Barto, example 8.1
            lambda: MazeScenario.from_built_in("dyna"),
            vary={"planning_steps": (0, 5, 50)},
            repeats=30,
            seed=1,
            episodes=50,
        ),
    }

    def get_metric_sets(
        self, source: MazeScenario | Simulation[Any, Any]
    ) -> Mapping[str, MetricSet]:
        return MAZE_METRIC_SETS

    def estimate_cost(self, scenario: MazeScenario, step_count: int) -> float:
        """Count an update as a quarter of a critter's turn, and eight traces as one update."""
        size = scenario.size
        decay = scenario.params.discount_rate * scenario.params.trace_decay
        trace_count = min(4 * size.cell_count, 14 / max(1 - decay, 1e-9)) if decay else 0
        return step_count * (size.turns_per_step + trace_count / 8) / 4 + size.cell_count

    def start_graded_run(
        self, scenario: MazeScenario, seed: int, metric: str, base_scenario: MazeScenario
    ) -> Maze:
        return start_graded_maze(scenario, seed, metric, base_scenario)

    def match_built_in(self, name: str) -> str | None:
        return match_built_in_name(name)

    def start_built_in(self, name: str, seed: int | None) -> Maze:
        return Maze(name, seed=seed)

    def import_scenario(self, content: str | bytes, **import_options: Any) -> MazeScenario:
        return import_scenario(content, **import_options)

    def list_default_compile_jobs(self) -> list[CompileJob]:
        return [warm_up, _compile_planner]

    def list_extra_compile_jobs(self) -> list[CompileJob]:
        return [_compile_other_variants]


class _PlaceholderLearner(MissingLearner):
    """Stands for any Python learner."""


def _compile_planner() -> None:
    planner = Maze().planner("value-iteration")
    planner.run_iterations(1)
    planner.find_best_actions(planner.cells)


def _compile_other_variants() -> None:
    for name, spec in AGENTS.items():
        if not spec.is_stateless:
            Maze(update=name).compile_loop()
    Maze(planning_steps=1).compile_loop()
    Maze(learner=_PlaceholderLearner).compile_loop()
    with suppress(InputError):  # compiles the check for unbounded returns, which then raises
        Maze("jumps", discount_rate=1)


MAZE_SPEC = MazeSpec()
