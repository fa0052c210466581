"""Displaying and setting berries, day and night, sight and the other optional features."""

import threading

import numpy as np
import pytest
from PySide6.QtGui import QColor

from smarts import Group, Params, Texture, World
from smarts.tasks.critters import engine
from smarts.tasks.critters.cell_types import Outcome
from smarts.tasks.critters.params import EVOLUTION_FIELDS
from smarts.ui.critters.groups_dialog import GroupsDialog
from smarts.ui.critters.scene import get_group_colour, iter_visible_cells
from smarts.ui.experiments.form import VariableEditor
from smarts.ui.plots.image_export import save_image
from smarts.ui.widgets import theme
from tests.support.screens import HEIGHT, WIDTH, assert_fits


def open_world(user, world):
    user.workspace.open_document(lambda: world)
    user.wait_until_idle()
    return user.workspace.view


def get_cell_colour(view, row, column, y_offset=0.0):
    point = view.to_pixel(row, column)
    return view.grab().toImage().pixelColor(int(point.x()), int(point.y() + y_offset * view.scale))


def create_empty_world(**params):
    return World(Params(critters=0, plants=0, rocks=0, **params), seed=1)


def test_optional_features_are_hidden_until_more_settings_is_clicked(user):
    assert not user.workspace.view.legend.isVisible()
    user.click_button("Change params")
    editors = user.workspace.dialog.editors
    hidden_fields = [name for name, editor in editors.items() if not editor.widget.isVisible()]
    values = {"berries": 9, "berry_reward": -7, "day_length": 5, "rest_punishment": 1}
    values |= {"starvation": "No", "sight": 3, "hidden_units": 4}
    evolution_fields = ["generation_length", *EVOLUTION_FIELDS, "choice", "epsilon", "half_age"]
    assert hidden_fields == [*values, *evolution_fields]
    user.click_button("More settings")
    for name, value in values.items():
        user.fill_field(editors[name].field.title, str(value))
    user.click_button("OK")
    assert user.snapshot.params == Params(**values | {"starvation": False})
    assert user.workspace.view.legend.accessibleDescription().startswith(
        "Day (now): a plant pays +50 and a berry pays −7."
    )


def test_painting_the_first_berry_does_not_shift_the_map(user, qtbot):
    view = open_world(user, create_empty_world())
    user.click_button("Edit")
    user.click_button("Berry")
    qtbot.wait(10)
    original_point = view.mapToGlobal(view.to_pixel(3, 3))
    user.click_cell(3, 3)
    qtbot.wait(10)
    assert np.argwhere(user.snapshot.cells == Texture.BERRY).tolist() == [[3, 3]]
    assert view.mapToGlobal(view.to_pixel(3, 3)) == original_point
    assert view.get_tooltip_text(*view.to_pixel(3, 3).toTuple()) == "A berry: −50"


@pytest.mark.parametrize("side", [20, 100])  # drawn as sprites, and as pixels
def test_berries_and_critters_are_drawn_in_their_colours(user, side):
    world = create_empty_world(width=side, height=side, groups=[Group("A", 0), Group("B", 0)])
    world.paint([(2, 2)], Texture.BERRY)
    world.add_critter((6, 6), group="B")
    view = open_world(user, world)
    assert get_cell_colour(view, 2, 2, 0.22) == QColor(theme.get_theme().berry)
    assert get_cell_colour(view, 6, 6, -0.25) == QColor(get_group_colour(world.groups[1]))


def test_night_is_darker_and_short_days_do_not_flash(user, qtbot, tmp_path):
    world = create_empty_world(day_length=1)
    world.add_critter((10, 10))
    view = open_world(user, world)
    user.workspace.view._day_timer.setInterval(60_000)

    def step_and_measure_lightness():
        user.workspace.session.edit_model(lambda world: world.critters[0].drive(6))
        user.click_button("Step")
        return get_cell_colour(view, 2, 2).lightness()

    day = get_cell_colour(view, 2, 2).lightness()
    night = step_and_measure_lightness()
    assert "Night (now): a plant pays −50" in view.legend.accessibleDescription()
    (dusk,) = {step_and_measure_lightness() for _ in range(3)}
    assert night < dusk < day
    assert "(now)" not in view.legend.accessibleDescription()
    view._day_timer.start(0)
    qtbot.waitUntil(lambda: get_cell_colour(view, 2, 2).lightness() == day)
    save_image(view, str(tmp_path / "world.svg"))
    assert ">Night<" in (tmp_path / "world.svg").read_text(encoding="utf-8")


def test_sight_is_drawn_up_to_the_first_object_and_wraps_around_the_edge(user):
    world = create_empty_world(sight=4, sensors=1)
    world.add_critter((4, 17))
    world.paint([(4, 0)], Texture.ROCK)
    view = open_world(user, world)
    user.workspace.select_critter(None)
    user.wait_until_idle()
    ground = get_cell_colour(view, 4, 19)
    user.click_critter(0)
    assert list(iter_visible_cells(user.snapshot, 0)) == [(0, (4, 19)), (0, (4, 0))]
    assert get_cell_colour(view, 4, 19) != ground == get_cell_colour(view, 4, 1)


def test_a_penalized_rest_has_a_cue_and_a_critter_at_zero_strength_is_hollow(user, monkeypatch):
    monkeypatch.setattr("smarts.ui.critters.world_view.CUE_SECONDS", 1000)
    world = create_empty_world(width=6, height=6, rest_punishment=3000, starvation=False)
    world.add_critter((2, 2)).drive(6)
    view = open_world(user, world)
    assert get_cell_colour(view, 2, 2, -0.23) == QColor(get_group_colour(world.groups[0]))
    user.click_button("Step")
    assert view.cues[0][0] == Outcome.RESTED
    assert get_cell_colour(view, 2, 2, -0.23) == QColor(theme.get_theme().card)


def test_the_tools_and_the_longest_legend_fit_a_small_laptop(user, qtbot):
    params = Params(berries=9, day_length=5, rest_punishment=1, starvation=False)
    open_world(user, World(params, seed=1))
    user.click_button("Edit")
    user.window.resize(WIDTH, HEIGHT)
    qtbot.wait(30)
    assert_fits(user.window)


def test_hidden_units_are_disabled_for_a_table(user, qtbot):
    open_world(user, World(Params(hidden_units=4), seed=1))
    user.choose_menu_item("Groups")
    user.click_button("Add group")
    editors = user.window.findChild(GroupsDialog).columns[1]
    qtbot.waitUntil(editors["memory"].widget.isVisible)
    user.fill_field("Hidden units", "8")
    user.fill_field("Sensors", "2")
    user.fill_field("Sight", "3")
    user.fill_field("Memory", "Lookup table")
    assert not editors["hidden_units"].widget.isEnabled()
    user.click_button("OK")
    assert [(group.hidden_units, group.sight) for group in user.snapshot.groups] == [(4, 1), (0, 3)]


def test_a_notice_is_shown_while_another_loop_compiles(user, qtbot, monkeypatch):
    world = World(Params(sight=2), seed=1)
    run = engine.get_loops(world.state).run
    compiled = threading.Event()
    call_unchecked = run.call_unchecked
    monkeypatch.setattr(
        run, "call_unchecked", lambda *arguments: compiled.wait(20) and call_unchecked(*arguments)
    )
    user.workspace.open_document(lambda: world)
    qtbot.waitUntil(lambda: "Compiling" in user.workspace.view.toast.text())
    compiled.set()
    user.wait_until_idle()
    assert not user.workspace.view.toast.isVisible()


@pytest.mark.parametrize("title", ["Hidden units", "Sight", "Berries", "Day length"])
def test_optional_features_can_be_varied_in_an_experiment(user, qtbot, title):
    user.window.show_page("Experiments")
    qtbot.waitUntil(lambda: bool(user.window.findChild(VariableEditor)))
    variable = user.window.findChild(VariableEditor)
    variable.parameter_box.setCurrentText(title)
    variable.values_edit.setText("1, 4")
    user.fill_field("Repeats", "1")
    user.click_button("Run experiment")
    qtbot.waitUntil(lambda: user.workspace.runner.is_idle, timeout=60_000)
    has_berry_meals = user.find_widget("Measure").findText("Berry meals") >= 0
    assert has_berry_meals == (title in ("Berries", "Day length"))
    assert user.workspace.content.is_complete
