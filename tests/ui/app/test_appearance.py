"""The workspace tabs and the scroll bars under each theme and text size."""

import pytest
from PySide6.QtWidgets import QApplication, QScrollBar

from smarts.ui.widgets import text_size, theme


@pytest.fixture(autouse=True)
def _restore_appearance():
    yield
    theme.apply_theme("Light")
    text_size.apply_text_size("Normal")


def assert_tabs_fit(window):
    QApplication.processEvents()
    tabs = window.tabs
    assert tabs.size() == tabs.sizeHint()
    assert window.menuBar().rect().contains(tabs.geometry())


def test_the_workspace_tabs_follow_their_size_hint(open_app):
    user = open_app()
    # Qt restyles widgets in hash order, so only this change of the size hint is deterministic.
    user.window.tabs.addTab("Another tab")
    assert_tabs_fit(user.window)
    for choice in ("Dark", "Light", "Largest", "Dark", "Normal"):
        user.choose_menu_item(choice)
        assert_tabs_fit(user.window)
    with theme.use_light_theme():  # as during an image export
        pass
    assert_tabs_fit(user.window)


@pytest.mark.parametrize(("name", "sign"), [("Dark", 1), ("Light", -1)])
def test_a_scroll_bar_handle_contrasts_with_its_track_as_text_does(qtbot, name, sign):
    theme.apply_theme(name)
    scroll_bar = QScrollBar(maximum=100, pageStep=100)
    qtbot.addWidget(scroll_bar)
    scroll_bar.resize(scroll_bar.sizeHint().width(), 200)
    image = scroll_bar.grab().toImage()
    handle, track = (
        image.pixelColor(image.width() // 2, int(image.height() * fraction)).lightness()
        for fraction in (0.25, 0.75)
    )
    assert sign * (handle - track) > 40
