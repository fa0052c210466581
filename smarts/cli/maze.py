"""`smarts maze`: train an agent in a maze, and print the path that it has learned."""

import argparse
import json
import re

from smarts._jit import generate_seed
from smarts.cli.arguments import get_import_options
from smarts.cli.maze_solver import print_values
from smarts.cli.run_setup import configure_model, run_and_write
from smarts.errors import InputError, quote_value
from smarts.simulation.loader import is_built_in, reject_import_options
from smarts.tasks.maze import reports
from smarts.tasks.maze.generator import labyrinth
from smarts.tasks.maze.maze import Maze
from smarts.tasks.maze.scenario import resolve_built_in_name


def main(options: argparse.Namespace) -> int:
    is_solving = bool(options.solve or options.iterations)
    maze = configure_model(_open_maze(options), options, is_solving)
    if is_solving:
        return print_values(maze, options)
    is_solved = False
    steps = options.steps
    is_unsolvable = steps is None and bool(maze.diagnosis())

    def train_batch(batch_size: int) -> bool:
        nonlocal is_solved
        is_solved = maze.train(batch_size)
        return is_solved

    max_steps = steps
    if steps is None:
        max_steps = 0 if is_unsolvable else maze.training_cap
    advance = train_batch if steps is None else maze.step
    status = run_and_write(maze, options, max_steps, advance, csv=reports.build_episode_table)
    policy_status = maze.policy_status
    conclusion = f"The greedy path is {'' if policy_status.is_optimal else 'not '}optimal."
    if is_unsolvable:
        conclusion = "Not trained, because that could not succeed."
    elif is_solved:
        conclusion = "Trained until the greedy path was optimal."
    elif steps is None and not policy_status.is_optimal and status < 128:
        conclusion = f"Stopped at the cap of {max_steps:,} steps, before the policy was optimal."
    if options.json:
        print(
            json.dumps({"ending": conclusion} | reports.summarize_maze(maze)), file=options.stdout
        )
    else:
        summary = (
            f"Seed {maze.seed}: {maze.steps:,} steps and {maze.episodes:,} episodes. {conclusion}"
        )
        lines = [
            maze,
            policy_status.path_summary,
            summary,
            *filter(None, [policy_status.diagnostic]),
        ]
        print(*lines, sep="\n", file=options.stdout)
    return status


def _open_maze(options: argparse.Namespace) -> Maze:
    source = options.file
    seed = options.seed
    size = options.size
    import_options = get_import_options(options)
    if is_built_in(source):
        reject_import_options(**import_options)
    if not size:
        if is_built_in(source):
            return Maze(source, seed=seed)
        return Maze.load(source, (), allow_partial_state=False, **import_options)
    if not is_built_in(source) or resolve_built_in_name(source) != "labyrinth":
        raise InputError("--size goes with the labyrinth: smarts maze labyrinth --size 41x21")
    sides = re.fullmatch(r"(\d{1,9})(?:[xX×](\d{1,9}))?", size.strip())
    if not sides:
        raise InputError(f"--size is a width and a height, as in 41x21, not {quote_value(size)}.")
    seed = generate_seed() if seed is None else seed
    return Maze(labyrinth(int(sides[1]), int(sides[2] or sides[1]), seed), seed=seed)
