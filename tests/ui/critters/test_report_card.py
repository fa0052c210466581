"""The report card and the reference lines, in the window."""

from itertools import count
from types import SimpleNamespace

from PySide6.QtTest import QTest

from smarts import Group, Learner, Params, World
from smarts.tasks.critters.baselines import references
from smarts.tasks.critters.cell_types import Texture
from smarts.ui.critters.evaluation_cache import EvaluationCache
from tests.support.ui_helpers import LEFT, assert_shows_world


def read_report_rows(user):
    rows = [row for row in user.workspace.inspector.report_view.rows if row.sensor_view.isVisible()]
    return [(row.title.text(), row.result_label.text()[0], row.group_label.text()) for row in rows]


def test_the_report_card_evaluates_the_critter_and_its_group_during_a_run(user):
    user.click_critter(2)
    assert user.snapshot.critter_snapshots[2].report is None
    user.click_button("Report card")
    assert {mark for _, mark, _ in read_report_rows(user)} == {"✗"}
    user.run_steps(3000)
    world = World(seed=1)
    world.step(3000)
    cards = [critter.report_card() for critter in world.critters]
    assert read_report_rows(user) == [
        (
            results[2].title,
            "✗✓"[results[2].sensible],
            f"✓ {sum(result.sensible for result in results)} of 10",
        )
        for results in zip(*cards, strict=True)
    ]
    assert_shows_world(user, world)

    user.set_params(eating_reward=-50)
    assert read_report_rows(user)[0] == ("Plant ahead", "✗", "✓ 0 of 10")
    user.click_button("What if")
    assert not read_report_rows(user)
    assert user.find_widget("Sensed cells")


def test_reference_lines_match_the_current_world(user):
    def get_baseline_levels():
        lines = user.workspace.plots.plots[0].chart.lines
        return {line.name: line.y[-1] for line in lines if line.dashes}

    assert not get_baseline_levels()
    user.choose_menu_item("Reference lines")
    user.run_steps(100)
    world = World(seed=1)
    world.step(100)
    random_reward, rule_reward = (rates.reinforcement for rates in references(world).values())
    assert get_baseline_levels() == {"random": random_reward, "hand-written": rule_reward}
    assert_shows_world(user, world)
    user.set_params(eating_reward=-50)
    assert get_baseline_levels()["hand-written"] == 0


def test_baselines_are_computed_once_per_stroke_and_not_for_a_learning_rate(user, monkeypatch):
    rock_counts = []
    monkeypatch.setattr(
        "smarts.ui.critters.evaluation_cache.references",
        lambda world: rock_counts.append((world.cells == Texture.ROCK).sum()) or references(world),
    )
    user.choose_menu_item("Reference lines")
    user.set_params(learning_rate=0.2)
    assert rock_counts == [40]
    user.click_button("Edit")
    user.click_button("Rock")
    view = user.workspace.view
    QTest.mousePress(view, LEFT, pos=view.to_pixel(4, 1).toPoint())
    for column in (6, 12, 18):
        QTest.mouseMove(view, view.to_pixel(4, column).toPoint())
        user.wait_until_idle()
    QTest.mouseRelease(view, LEFT)
    user.wait_until_idle()
    assert rock_counts == [40, (user.snapshot.cells == Texture.ROCK).sum()]
    assert rock_counts[1] > 45


def test_a_slow_snapshot_is_reused_only_while_frames_are_dropped(monkeypatch):
    clock = count(step=0.01)
    runner = SimpleNamespace(is_dropping_frames=True)
    world = World(seed=1)
    monkeypatch.setattr(
        "smarts.ui.critters.evaluation_cache.time", SimpleNamespace(monotonic=clock.__next__)
    )
    cache = EvaluationCache(runner, bool)

    def step_and_get_displayed_step():
        world.step()
        return cache.get_critter_snapshots(world, [0], lambda _: world.steps)[0]

    displayed_steps = [step_and_get_displayed_step() for _ in range(12)]
    assert displayed_steps[:3] == [1, 1, 1]
    assert displayed_steps[-1] > 1
    runner.is_dropping_frames = False
    assert [step_and_get_displayed_step(), step_and_get_displayed_step()] == [13, 14]


def test_a_learner_without_q_values_is_evaluated_by_its_actions(user):
    class Mover(Learner):
        def choose(self, inputs):
            return 0

    user.workspace.open_document(
        lambda: World(Params(groups=[Group("Mine", 3, learner=Mover)]), seed=1)
    )
    user.wait_until_idle().click_critter(0)
    user.click_button("Report card")
    assert read_report_rows(user)[0] == ("Plant ahead", "✓", "✓ 3 of 3")
