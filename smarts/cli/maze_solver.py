"""`smarts maze --solve`: plan from the rules, and print V with the best actions."""

import argparse
import json
from itertools import compress

import numpy as np

from smarts.cli.outputs import OutputFiles
from smarts.errors import InputError, format_count
from smarts.storage.csv_export import write_csv
from smarts.tasks.maze.dynamic_programming import PLANNING_METHODS
from smarts.tasks.maze.layout import DIRECTIONS
from smarts.tasks.maze.maze import Maze
from smarts.tasks.maze.reports import build_planner_table
from smarts.tasks.maze.transitions import pack_action_masks, unpack_action_masks

ACTION_NAMES_BY_MASK = [
    list(compress(DIRECTIONS, flags)) for flags in unpack_action_masks(range(16))
]
ARROWS_BY_MASK = np.array(
    ["".join(compress("↑→↓←", flags)) for flags in unpack_action_masks(range(16))]
)


def print_values(maze: Maze, options: argparse.Namespace) -> int:
    if options.steps is not None or options.save:
        raise InputError("--solve does not run the agent, so leave out --steps and --save.")
    planner = maze.planner(options.solve or "value-iteration")
    shape = maze.plan.tiles.shape
    is_decision_state = planner.transitions.is_decision_state
    outputs = OutputFiles(
        (options.csv, lambda path: write_csv(path, build_planner_table(maze.plan, planner))),
        source=options.file,
    )
    planner.run_iterations(options.iterations)
    all_cells = np.arange(is_decision_state.size, dtype=np.uint32)
    masks = pack_action_masks(planner.find_best_actions(all_cells))
    masks = np.where(is_decision_state & (planner.steps > 0), masks, 0)
    status = outputs.write_all()
    values = planner.values.reshape(shape)
    if options.json:
        summary = {
            "method": planner.method,
            "iterations": planner.steps,
            "settled": planner.settled,
        }
        actions = [[ACTION_NAMES_BY_MASK[mask] for mask in row] for row in masks.reshape(shape)]
        report = summary | {"values": values.tolist(), "best_actions": actions}
        print(json.dumps(report), file=options.stdout)
        return status
    numbers = np.char.mod("%.3f" if np.abs(values).max() >= 0.01 else "%.3g", values + 0.0)
    grids = [numbers]
    if planner.steps:
        grids.append(ARROWS_BY_MASK[masks].reshape(shape))
    for texts in grids:
        cells = np.where(is_decision_state.reshape(shape), texts, maze.plan.get_symbols()).tolist()
        width = max(len(text) for row in cells for text in row)
        lines = ["  ".join(text.rjust(width) for text in row) for row in cells]
        print(*lines, "", sep="\n", file=options.stdout)
    conclusion = "The values have settled." if planner.settled else "They have not settled yet."
    iterations = format_count(planner.steps, "iteration")
    print(f"{PLANNING_METHODS[planner.method]}: {iterations}. {conclusion}", file=options.stdout)
    return status
