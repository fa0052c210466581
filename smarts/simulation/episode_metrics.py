"""Measuring a run whose length is given in episodes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from smarts._jit import Floats, Integers
from smarts.errors import InputError
from smarts.simulation.base import TURNS_PER_BATCH
from smarts.simulation.metrics import MAX_EPISODE_STEPS, CancellationCheck, CurveMetric

ENDLESS_EPISODE_HINT = "Set an episode limit, or run for a number of steps."
EPISODE_CURVES = {
    "late_return": CurveMetric(
        "Return per episode", "The sum of an episode's rewards", is_rate=True
    ),
    "late_steps": CurveMetric("Steps per episode", "The length of an episode", is_rate=True),
    "mean_return": CurveMetric("Overall return", "The mean return of all episodes so far"),
    "mean_steps": CurveMetric("Overall steps", "The mean length of all episodes so far"),
}


def sample_episodes(
    model: Any, columns: Sequence[str], edges: Integers, check_cancelled: CancellationCheck
) -> dict[str, Floats]:
    """Run a Maze or a Task to each of `edges`, and return its `sample` and its steps at each.

    `columns` names the items of `model.sample`. Its own curves resolve too few episodes for this.
    """
    samples = np.zeros((len(edges), len(columns)))
    step_counts = np.zeros(len(edges))
    batch_size = max(1, TURNS_PER_BATCH // model.turns_per_step)
    episode_start_step = model.state.agent["ended_at_step"]  # a view, which follows the run
    for edge_index, edge in enumerate(edges.tolist()):
        while remaining_episodes := edge - model.episodes:
            check_cancelled()
            remaining_steps = episode_start_step.item() + MAX_EPISODE_STEPS - model.steps
            if not remaining_steps:
                raise InputError(
                    f"Episode {model.episodes + 1:,} had not ended after {MAX_EPISODE_STEPS:,} "
                    f"steps, so the experiment has stopped. {ENDLESS_EPISODE_HINT}"
                )
            model.run_episodes(remaining_episodes, min(batch_size, remaining_steps))
        samples[edge_index] = model.sample
        step_counts[edge_index] = model.steps
    return dict(zip(columns, samples.T, strict=True)) | {"steps": step_counts}


def compute_episode_curves(totals: Mapping[str, Floats], edges: Integers) -> dict[str, Floats]:
    """Return EPISODE_CURVES from the result of `sample_episodes`."""
    curves = {}
    for name, running_total in {"return": totals["reward"], "steps": totals["steps"]}.items():
        curves[f"late_{name}"] = np.diff(running_total) / np.diff(edges)
        curves[f"mean_{name}"] = running_total[1:] / edges[1:]
    return curves
