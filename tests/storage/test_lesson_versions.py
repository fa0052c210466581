"""Version 1 of a lesson names its plots by their titles, and version 2 by their ids."""

import pytest

from smarts import InputError
from smarts.simulation.loader import open_file
from tests.support.paths import SAMPLES

WORLD_PLOTS = {
    "Reinforcement per step": "reinforcement",
    "Meals, bumps, rests per step": "behaviour",
    "Strength and number alive": "survival",
    "Meals per step": "meals",
    "Bumps per step": "bumps",
    "Rests per step": "rests",
    "Strength": "strength",
    "Number alive": "alive",
    "Followed weight or Q-value": "followed",
}
MAZE_PLOTS = {
    "Steps per episode": "steps",
    "Return per episode": "return",
    "Distance from optimal": "distance",
    "Cells with an optimal action": "optimal-cells",
}


@pytest.mark.parametrize(("title", "name"), (WORLD_PLOTS | MAZE_PLOTS).items())
def test_titles_are_for_version_1_only(tmp_path, title, name):
    def load_plot_ids(version, plot):
        lines = [
            version,
            'maze = "S.$"' if title in MAZE_PLOTS else "",
            "[lesson]",
            f'plots = ["{plot}"]',
        ]
        lines += [f'{key} = "Words"' for key in ("title", "predict", "watch", "explain")]
        path = tmp_path / "a.toml"
        path.write_text("\n".join(lines))
        return open_file(path).plots

    assert (
        load_plot_ids("", title)
        == load_plot_ids("version = 1", title)
        == load_plot_ids("version = 2", name)
        == (name,)
    )
    with pytest.raises(InputError, match=f"Unknown plot “{title}”"):
        load_plot_ids("version = 2", title)


def test_a_version_1_lesson_loads_completely():
    lesson = open_file(SAMPLES / "lesson-1.toml")
    assert (lesson.title, lesson.plots) == ("The cliff", ("return", "steps", "distance"))
    assert (lesson.steps, lesson.speed, lesson.answer) == (100_000, 100_000, 3)
    assert lesson.choices[2] == "SARSA, by a longer path"
    assert lesson.explain.startswith("Q-learning finds the shortest path")
    maze = lesson.scenario.start()
    assert (maze.seed, maze.params.step_reward, maze.shortest_length) == (1, -1, 13)
