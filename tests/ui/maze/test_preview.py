"""Opening and pasting an ambiguous maze."""

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from smarts import Maze
from smarts.ui.maze.preview import ImportPreviewDialog


def find_preview_dialog(user):
    return next(
        (dialog for dialog in user.window.findChildren(ImportPreviewDialog) if dialog.isVisible()),
        None,
    )


def test_a_dropped_files_symbols_are_assigned_manually(user, tmp_path):
    path = tmp_path / "digits.csv"
    path.write_text("1,1,0\n0,1,1\n0,0,1\n")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    drop_arguments = (
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    user.window.dropEvent(QDropEvent(QPointF(9, 9), *drop_arguments))
    preview = find_preview_dialog(user.wait_until_idle())
    assert preview.width() <= 1093
    assert preview.height() <= 550
    user.fill_field("Meaning of 1", "Floor")
    assert preview.status.text() == "Choose a meaning for “0”."
    user.fill_field("Meaning of 0", "Wall")
    user.fill_field("Start at", "1, 0")
    user.fill_field("Goal at", "0, 1")
    assert "in a wall" in preview.status.text()
    assert not user.find_widget("Open").isEnabled()
    user.fill_field("Start at", "0, 0")
    user.click_button("Goal")
    center = preview.grid_view.get_cell_rect((2, 2)).center().toPoint()
    QTest.mouseClick(preview.grid_view, Qt.MouseButton.LeftButton, pos=center)
    assert "4 moves" in preview.status.text()
    user.click_button("Open")
    assert user.wait_until_idle().snapshot.plan.to_compact_text().split() == ["S.#", "#..", "##$"]


def test_pasted_text_and_images(user):
    user.press_keys("Ctrl+2")
    before = user.wait_until_idle().snapshot.plan
    QApplication.clipboard().setText("SCW\nWCG")
    user.press_keys("Ctrl+V")
    user.click_button("Cancel")
    assert user.snapshot.plan is before
    user.press_keys("Ctrl+V")
    assert not user.find_widget("Open").isEnabled()  # no meaning is guessed
    for symbol, meaning in {"S": "Start", "C": "Floor", "W": "Wall", "G": "Goal"}.items():
        user.fill_field(f"Meaning of {symbol}", meaning)
    user.click_button("Open")
    assert user.wait_until_idle().snapshot.plan.to_compact_text().split() == ["S.#", "#.$"]

    image = QImage(3, 3, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.black)
    for y in range(3):
        image.setPixelColor(1, y, Qt.GlobalColor.white)
    QApplication.clipboard().setImage(image.scaled(30, 30))
    user.press_keys("Ctrl+V")
    assert not find_preview_dialog(user)
    assert user.wait_until_idle().snapshot.plan.tiles[:, 1].tolist()[-1] == 3
    QApplication.clipboard().clear()


@pytest.mark.parametrize("source", ["file", "clipboard"])
def test_a_berkeley_grid_gets_berkeley_rules(user, tmp_path, source):
    text = "-9  _  4\n-9  _  #\n-9  S  #\n"
    user.press_keys("Ctrl+2")
    user.wait_until_idle()
    if source == "file":
        path = tmp_path / "grid.txt"
        path.write_text(text)
        user.window.files.open_path(str(path))
    else:
        QApplication.clipboard().setText(text)
        user.press_keys("Ctrl+V")
    snapshot = user.wait_until_idle().snapshot
    QApplication.clipboard().clear()
    values = Maze(snapshot.plan, snapshot.params, discount_rate=0.9, slip=0.2).solve()
    assert values[2, 1] == pytest.approx(0.8294, abs=5e-5)
