"""Helpers for tests of the Mazes workspace."""

from PySide6.QtWidgets import QApplication


def open_maze_workspace(open_app):
    user = open_app()
    user.press_keys("Ctrl+2")
    user.qtbot.waitUntil(lambda: user.workspace.is_ready, timeout=60_000)
    user.enter_text("Seed", "1")
    return user


def paste_text(user, text):
    QApplication.clipboard().setText(text)
    user.press_keys("Ctrl+V")


def read_q_table(user):
    model = user.find_widget("Q table").model()
    return [
        [model.index(row, column).data() for column in range(6)] for row in range(model.rowCount())
    ]
