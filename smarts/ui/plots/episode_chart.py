"""A chart whose x axis counts episodes."""

from collections.abc import Sequence

import numpy as np

from smarts._jit import Floats, Integers
from smarts.simulation.episodic_loop import EPISODE_STEPS
from smarts.ui.plots.plot import Chart, PlotLine


def build_episode_chart(
    lines: Sequence[PlotLine],
    changes: Sequence[tuple[int, str]],
    episodes: Integers,
    by_episode: Floats,
) -> Chart:
    """Annotate `lines` with `changes`, each moved from its step to the episode of that step."""
    end_steps = by_episode[:, EPISODE_STEPS]
    annotations = [
        (int(np.interp(step, end_steps, episodes)), description) for step, description in changes
    ]
    return Chart(lines, annotations, x_label="episode")
