import gc
import os
import threading

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

from smarts.ui.app.window import MainWindow
from tests.support.app_driver import AppDriver


@pytest.fixture(scope="session", autouse=True)
def _freeze_gc():
    """Exclude imported libraries from the garbage collection that ends each test."""
    gc.freeze()


@pytest.fixture
def open_app(qtbot, tmp_path, monkeypatch):
    """Yield a function that opens a main window. Assert that no thread or window is leaked."""
    monkeypatch.setenv("SMARTS_DATA", str(tmp_path / "data"))
    windows = []
    gc.disable()  # as in the app: a worker thread must not collect widgets

    def open_window(*arguments):
        settings = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)
        window = MainWindow(settings, *arguments)
        windows.append(window)
        window.showNormal()
        window.resize(1366, 740)
        window.activateWindow()
        return AppDriver(qtbot, window).wait_until_idle()

    yield open_window
    for window in windows:
        assert window.shut_down()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    gc.collect()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("smarts")]
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def user(open_app):
    """A driver for a new window that shows the default world with seed 1."""
    user = open_app()
    user.enter_text("Seed", "1")
    return user
