"""Commands that the workspace runs on a maze, in the worker thread."""

from smarts.errors import InputError
from smarts.storage.files import translate_file_errors
from smarts.storage.toml_io import write_text
from smarts.tasks.maze.maze import Maze
from smarts.tasks.maze.parsers import parse_maze_text

TRAINED_MESSAGE = "Done: the greedy path is optimal."


def finish_episode(maze: Maze, steps: int) -> str | None:
    if not isinstance(maze, Maze):  # planning started after this command was queued
        return ""
    initial_episode_count = maze.episodes
    maze.run_episodes(1, steps)
    return (
        None if maze.episodes == initial_episode_count else f"Episode {maze.episodes:,} has ended."
    )


class TrainingJob:
    """Runs batches of steps until the maze is solved, or they total `maze.training_cap`."""

    def __init__(self) -> None:
        self._start_step: int | None = None

    def __call__(self, maze: Maze, steps: int) -> str | None:
        if not isinstance(maze, Maze):
            return ""
        self._start_step = maze.steps if self._start_step is None else self._start_step
        if maze.diagnosis():
            return "Training cannot succeed."
        if maze.steps == self._start_step and maze.solved:
            return "The greedy path is optimal already. Run goes on refining the values."
        remaining_steps = self._start_step + maze.training_cap - maze.steps
        if maze.train(max(0, min(steps, remaining_steps))):
            return TRAINED_MESSAGE
        if steps >= remaining_steps:
            return f"Stopped at the cap of {maze.training_cap:,} steps, before it was optimal."
        return None


def step_with_forced_action(direction: int, maze: Maze) -> bool:
    is_allowed = maze.is_action_allowed(direction)
    if is_allowed:
        maze.drive(direction)
        maze.step()
    return is_allowed


def write_drawing(maze: Maze, path: str) -> None:
    with translate_file_errors(path, "write"):
        if maze.plan.used_custom_cells or maze.scheduled_plan.changes or maze.params.wind:
            raise InputError("a drawing alone would lose part of this maze. Use Save as scenario")
        text = maze.plan.to_compact_text()
        parse_maze_text(text)  # raises if the file could not be reopened
    write_text(path, text)
