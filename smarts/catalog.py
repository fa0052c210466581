"""Register the built-in simulation types, and the file classes that `simulation` cannot import.

Importing any part of `smarts` runs `register_built_ins`. Each entry is imported on first use, so
that `smarts --help` does not wait for the engine. To add a simulation type, register its spec here.
"""

from typing import Any

from smarts.simulation.registry import ARCHIVE_CLASSES, LESSON_CLASSES, SPECS


def register_built_ins() -> None:
    SPECS.register_entry("world", _import_world_spec)
    SPECS.register_entry("maze", _import_maze_spec)
    SPECS.register_entry("task", _import_task_spec)
    ARCHIVE_CLASSES.register_entry("experiment", _import_results_class)
    LESSON_CLASSES.register_entry("lesson", _import_lesson_class)
    LESSON_CLASSES.register_entry("progress", _import_progress_class)


def _import_world_spec() -> Any:
    from smarts.tasks.critters.spec import WORLD_SPEC

    return WORLD_SPEC


def _import_maze_spec() -> Any:
    from smarts.tasks.maze.spec import MAZE_SPEC

    return MAZE_SPEC


def _import_task_spec() -> Any:
    from smarts.tasks.runner.spec import TASK_SPEC

    return TASK_SPEC


def _import_results_class() -> type:
    from smarts.experiments.results import Results

    return Results


def _import_lesson_class() -> type:
    from smarts.lessons.lesson import Lesson

    return Lesson


def _import_progress_class() -> type:
    from smarts.lessons.progress import LessonProgress

    return LessonProgress
