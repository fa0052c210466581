import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from smarts import Texture
from smarts.tasks.critters.cell_types import Outcome
from smarts.tasks.critters.hexgrid import get_neighbours
from smarts.ui.widgets import theme


def get_cell_colour(view, cell):
    return view.grab().toImage().pixelColor(view.to_pixel(*cell).toPoint())


@pytest.mark.parametrize("cell", [(4, 7), (5, 7)])
def test_each_neighbour_is_drawn_where_its_heading_points(user, cell):
    view = user.workspace.view
    for heading, neighbour in enumerate(get_neighbours(user.snapshot.cells, *cell)):
        offset = (view.to_pixel(*neighbour) - view.to_pixel(*cell)) / view.scale
        angle = math.radians(60 * heading)
        assert (offset.x(), offset.y()) == pytest.approx((math.cos(angle), math.sin(angle)))
        assert view.find_cell(view.to_pixel(*cell) + offset * view.scale * 0.51) == neighbour
        assert view.find_cell(view.to_pixel(*cell) + offset * view.scale * 0.49) == cell


@pytest.mark.parametrize("side", [20, 100])  # drawn as sprites, and as pixels
def test_plants_are_drawn_in_their_cells(user, side):
    user.set_params(width=side, height=side)
    for cell in np.argwhere(user.snapshot.cells == Texture.PLANT)[:5]:
        assert get_cell_colour(user.workspace.view, cell) == QColor(theme.get_theme().plant)


def test_the_selected_critters_sensed_cells_are_tinted(user):
    user.click_critter(0)
    record = user.snapshot.bodies[0]
    cells = user.snapshot.cells
    neighbours = set(get_neighbours(cells, int(record.row), int(record.column)))
    view = user.workspace.view
    image = user.workspace.view.grab().toImage()
    tint = QColor(theme.get_theme().highlight)
    empty = map(tuple, np.argwhere(cells == Texture.EMPTY))
    tinted = {cell for cell in empty if image.pixelColor(view.to_pixel(*cell).toPoint()) == tint}
    assert tinted == {cell for cell in neighbours if cells[cell] == Texture.EMPTY}


def test_a_click_just_behind_a_critter_selects_it(user):
    user.set_params(critters=1)
    record = user.snapshot.bodies[0]
    view = user.workspace.view
    assert (
        view.find_critter_near(view.to_pixel((int(record.row) + 10) % 20, int(record.column)))
        is None
    )
    user.click_cell(int(record.row), int(record.column) + (1 if record.column < 19 else -1))
    assert user.workspace.inspector.title.text() == "Critter 1"


def test_zooming_keeps_the_point_under_the_pointer_and_dragging_pans(user):
    view = user.workspace.view
    point = QPointF(200, 150)
    cell = view.find_cell(point)
    fitted_scale = view.scale
    view.zoom_by(3, point)
    assert (view.find_cell(point), view.scale) == (cell, pytest.approx(3 * fitted_scale))
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(200, 150))
    QTest.mouseMove(view, QPoint(100, 100))
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=QPoint(100, 100))
    assert view.find_cell(QPointF(100, 100)) == cell
    user.click_button("Fit")
    assert view.scale == pytest.approx(fitted_scale)


def test_a_meal_gets_a_cue_that_fades(user, qtbot, monkeypatch):
    monkeypatch.setattr("smarts.ui.critters.world_view.CUE_SECONDS", 1000)
    user.run_steps(3000)
    eaters = np.flatnonzero(user.snapshot.bodies["outcome"] == Outcome.ATE)
    assert len(eaters)
    assert all(user.workspace.view.cues[index][0] == Outcome.ATE for index in eaters)
    monkeypatch.undo()
    qtbot.waitUntil(lambda: not user.workspace.view.cues)
