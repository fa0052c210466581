"""The legends of the critters' charts."""

import pytest


def test_the_survival_chart_labels_its_mean_as_that_of_the_survivors(user):
    user.set_params(learning_rate=0.25)
    user.run_steps(5000)
    bodies = user.snapshot.bodies
    survivors = bodies[bodies["alive"] > 0]
    assert 0 < len(survivors) < len(bodies)
    lines = {line.name: line for line in user.workspace.plots.plots[2].chart.lines}
    assert lines["survivors' strength"].y[-1] == pytest.approx(survivors["strength"].mean())
