"""Text sizes, presentation mode, panels and image export."""

import re
from functools import partial

import pytest
from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from smarts import Maze, Params, World
from smarts.lessons.lesson import get_bundled_lesson_paths
from smarts.ui.plots import image_export
from smarts.ui.plots.plot import compute_ticks
from smarts.ui.widgets import text_size, theme
from tests.support import screens

SCREEN_SIZE = 1366, 700  # less a task bar and a title bar


@pytest.fixture(autouse=True)
def _restore_default_appearance():
    yield
    text_size.apply_text_size("Normal")
    theme.apply_theme("Light")


assert_fits = partial(screens.assert_fits, width=SCREEN_SIZE[0], height=SCREEN_SIZE[1])


def test_the_largest_text_applies_immediately_fits_the_screen_and_persists(user, open_app):
    workspace = user.workspace

    def measure_sizes():
        ticks = workspace.plots.plots[0].view.getAxis("left").style["tickFont"]
        widgets = (
            workspace.inspector.equation_label,
            workspace.inspector.network,
            user.find_widget("Run"),
        )
        return [
            *(widget.font().pointSizeF() for widget in widgets),
            ticks.pointSizeF(),
            workspace.status.height(),
            workspace.roster.rowHeight(0),
            workspace.inspector.probability_bars.height(),
        ]

    before = measure_sizes()
    user.choose_menu_item("Largest")
    assert_fits(user.wait_until_idle().window)
    assert all(new > 1.15 * old for new, old in zip(measure_sizes(), before, strict=True))
    for name, commands in {
        "Critters": ["Drive", "Edit", "Change params", "Groups"],
        "Mazes": ["Drive", "Edit", "Change params"],
        "Experiments": [],
    }.items():
        user.window.show_page(name)
        for command in commands:
            user.wait_until_idle().choose_menu_item(command)
        assert_fits(user.wait_until_idle().window)
        for dialog in user.window.findChildren(QDialog):
            assert_fits(dialog)
            dialog.close()
    for title in get_bundled_lesson_paths():
        user.window.lessons.start_lesson(title)
        assert_fits(user.wait_until_idle().wait_until_idle().window)
    text_size.apply_text_size("Normal")
    assert open_app().find_widget("Run").font().pointSizeF() == pytest.approx(1.33 * before[2])


def enter_presentation_mode(user):
    """Enter presentation mode at a projector's size, since the offscreen screen has another."""
    user.press_keys("F11")
    assert user.window.isFullScreen()
    QApplication.processEvents()
    user.window.setFixedSize(1280, 720)
    QApplication.processEvents()
    assert user.window.size().toTuple() == (1280, 720)
    return user.wait_until_idle().workspace.presentation_view.equation_canvas


def assert_readable(canvas, *words):
    assert canvas.document.defaultFont().pixelSize() >= 26
    assert canvas.document.size().height() <= canvas.height()
    assert all(word in canvas.document.toPlainText() for word in words)


def test_a_critter_can_be_stepped_driven_and_rewound_while_presenting(user):
    original_parent = user.workspace.view.parentWidget()
    canvas = enter_presentation_mode(user)
    assert not user.workspace.inspector.isVisible()
    user.click_critter(3)
    user.click_button("Step")
    user.press_keys("S")
    user.press_keys("B")
    assert user.snapshot.steps == 1
    user.click_button("Drive")
    user.press_keys("Right")
    assert_readable(canvas, "Critter 4", "Turned 60°", "r = −2", "Δw = η · (target − Q)")
    assert "outlined" not in canvas.document.toPlainText()
    user.press_keys("E")
    assert not user.workspace.view.is_paint_mode

    user.press_keys("Esc")
    assert not user.window.isFullScreen()
    assert user.workspace.view.parentWidget() is original_parent
    for widget in (
        user.workspace.view,
        user.workspace.selection.manual_control_bar,
        user.window.menuBar(),
    ):
        assert widget.isVisible()
    assert not user.workspace.view.legend.isVisible()
    user.press_keys("S")
    assert user.snapshot.steps == 3


def test_the_longest_equations_are_still_large(user):
    user.workspace.open_document(lambda: World(Params(hidden_units=8), seed=1))
    user.wait_until_idle().run_steps(200)
    assert_readable(enter_presentation_mode(user), "δ = (target − Q) / S", "ΔW")
    user.press_keys("Ctrl+2")
    user.workspace.open_document(lambda: Maze("book-grid"))
    user.wait_until_idle().workspace.planning.select_method("policy-iteration")
    user.wait_until_idle().click_button("Step")
    user.click_cell(0, 2)
    assert_readable(
        user.workspace.presentation_view.equation_canvas, "Backup of (0, 2)", "V(0, 2) ="
    )
    user.press_keys("Ctrl+4")
    assert not user.window.isFullScreen()


def test_hidden_panels_free_their_space_persist_and_reappear_when_needed(user, open_app):
    workspace = user.workspace
    before = user.workspace.view.size()
    for name in ("List", "Plots", "Inspector"):
        user.choose_menu_item(name, within="View")
    QApplication.processEvents()
    assert workspace.view.width() > 0.95 * user.window.width()
    assert workspace.view.height() > before.height() + 100

    user = open_app()
    widgets = user.workspace.roster, user.workspace.plots, user.workspace.inspector
    assert [widget.isVisible() for widget in widgets] == [False, False, False]
    user.click_critter(2)
    assert [widget.isVisible() for widget in widgets] == [False, False, True]
    user.choose_menu_item("Reset layout")
    assert all(widget.isVisible() for widget in widgets)
    assert not user.workspace.hint.isVisible()

    for name in ("List", "Plots", "Inspector"):
        user.choose_menu_item(name, within="View")
    user.window.lessons.start_lesson(next(iter(get_bundled_lesson_paths())))
    user.wait_until_idle().wait_until_idle()
    assert all(widget.isVisible() for widget in (user.workspace.lesson_panel, *widgets[1:]))


class PaintThemeRecorder(QObject):
    def __init__(self, widget):
        super().__init__(widget)
        self.themes = set()
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.themes.add(theme.get_theme())
        return False


def test_exported_images_are_light_in_a_dark_window_by_default(user, tmp_path, monkeypatch):
    def export_image(name, suffix):
        path = tmp_path / f"picture.{suffix}"
        monkeypatch.setattr(
            image_export, "show_save_dialog", lambda *arguments: arguments[-1](str(path))
        )
        user.choose_menu_item(f"{name} as PNG or SVG")
        return path

    def get_svg_colours(name):
        return set(
            re.findall("#[0-9a-f]{6}", export_image(name, "svg").read_text(encoding="utf-8"))
        )

    user.run_steps(20)
    names = "Inspector", "Left plot"
    light = [get_svg_colours(name) for name in names]
    user.choose_menu_item("Dark")
    recorder = PaintThemeRecorder(user.workspace.status)
    assert [get_svg_colours(name) for name in names] == light
    assert QImage(export_image("World", "png")).pixelColor(1, 1) == QColor("white")
    user.qtbot.waitUntil(lambda: bool(recorder.themes))
    assert recorder.themes == {theme.DARK}
    assert theme.DARK.muted in user.workspace.inspector.equation_label.text()

    user.choose_menu_item("Inspector")
    assert get_svg_colours("Inspector") == light[0]

    user.choose_menu_item("Pictures in the screen's theme")
    assert QImage(export_image("World", "png")).pixelColor(1, 1) == QColor(theme.DARK.card)
    assert user.window.settings.value("pictures") == "screen"


def test_thousands_are_written_in_one_way_on_every_axis():
    def get_tick_labels(*span):
        return [text for _, text in compute_ticks(*span)[0]]

    assert get_tick_labels(0, 15_000, 3) == ["0", "5k", "10k", "15k"]
    assert get_tick_labels(-1500, 0, 3) == ["−1.5k", "−1k", "−500", "0"]
    assert get_tick_labels(2980, 2981, 2) == ["2.98k", "2.9805k", "2.981k"]


def test_widgets_follow_the_text_size_again_after_presenting(user):
    widgets = [widget for widget in user.workspace.findChildren(QWidget) if widget.isVisible()]
    expected = [widget.fontMetrics().height() for widget in widgets]
    user.choose_menu_item("Largest")
    user.press_keys("F11")
    user.press_keys("F11")
    user.choose_menu_item("Normal")
    assert [widget.fontMetrics().height() for widget in widgets] == expected
