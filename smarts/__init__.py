"""SMARTS: see reinforcement learning happen."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from smarts.catalog import register_built_ins

__version__ = "0.3.0"

register_built_ins()

# Imported on first use, so that `smarts --help` does not wait for the engine.
_MODULE_BY_NAME = {
    "Action": "tasks.critters.state",
    "Brain": "tasks.critters.brain",
    "Critter": "tasks.critters.critter",
    "Group": "tasks.critters.params",
    "InputError": "errors",
    "Layout": "tasks.critters.layout",
    "Learner": "agents.learner",
    "LearnerError": "custom_learners.errors",
    "Maze": "tasks.maze.maze",
    "MazeParams": "tasks.maze.params",
    "Outcome": "tasks.critters.cell_types",
    "Params": "tasks.critters.params",
    "PartialStateError": "custom_learners.errors",
    "Plan": "tasks.maze.layout",
    "Results": "experiments.results",
    "Task": "tasks.runner.task",
    "Texture": "tasks.critters.cell_types",
    "Tile": "tasks.maze.layout",
    "Timeline": "simulation.timeline",
    "World": "tasks.critters.world",
    "grade": "grading.grader",
    "labyrinth": "tasks.maze.generator",
    "load_learner": "custom_learners.loader",
    "show": "ui.app.launch",
    "references": "tasks.critters.baselines",
    "sweep": "experiments.sweep",
}
__all__ = list(_MODULE_BY_NAME)

if TYPE_CHECKING:
    from smarts.agents.learner import Learner as Learner
    from smarts.custom_learners.errors import LearnerError as LearnerError
    from smarts.custom_learners.errors import PartialStateError as PartialStateError
    from smarts.custom_learners.loader import load_learner as load_learner
    from smarts.errors import InputError as InputError
    from smarts.experiments.results import Results as Results
    from smarts.experiments.sweep import sweep as sweep
    from smarts.grading.grader import grade as grade
    from smarts.simulation.timeline import Timeline as Timeline
    from smarts.tasks.critters.baselines import references as references
    from smarts.tasks.critters.brain import Brain as Brain
    from smarts.tasks.critters.cell_types import Outcome as Outcome
    from smarts.tasks.critters.cell_types import Texture as Texture
    from smarts.tasks.critters.critter import Critter as Critter
    from smarts.tasks.critters.layout import Layout as Layout
    from smarts.tasks.critters.params import Group as Group
    from smarts.tasks.critters.params import Params as Params
    from smarts.tasks.critters.state import Action as Action
    from smarts.tasks.critters.world import World as World
    from smarts.tasks.maze.generator import labyrinth as labyrinth
    from smarts.tasks.maze.layout import Plan as Plan
    from smarts.tasks.maze.layout import Tile as Tile
    from smarts.tasks.maze.maze import Maze as Maze
    from smarts.tasks.maze.params import MazeParams as MazeParams
    from smarts.tasks.runner.task import Task as Task
    from smarts.ui.app.launch import show as show


def __getattr__(name: str) -> Any:
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module 'smarts' has no attribute {name!r}")
    return getattr(import_module(f"smarts.{_MODULE_BY_NAME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
