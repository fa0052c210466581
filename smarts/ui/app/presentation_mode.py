"""Entering and leaving the full-screen presentation mode."""

import sys
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from smarts.ui.session.tab import MainWindowBase
from smarts.ui.session.workspace import Workspace
from smarts.ui.widgets.commands import create_action, list_menu_actions


class PresentationMode(QObject):
    def __init__(self, window: MainWindowBase, *bars: QWidget) -> None:
        """`bars` are hidden during presentation mode."""
        super().__init__(window)
        self._window = window
        self._bars = bars
        self._workspace: Workspace[Any] | None = None
        self._hidden_bars: list[QWidget] = []
        self._previous_window_state = Qt.WindowState.WindowNoState
        # macOS reserves F11. There, Qt's Ctrl is ⌘ and its Meta is Control.
        self.toggle = create_action(
            self,
            "&Presentation mode",
            lambda: self.leave_mode() if self._workspace else self.enter_mode(),
            "Ctrl+Meta+F F11" if sys.platform == "darwin" else "F11",
            "Fill the screen with the map and the worked update.",
        )
        self._leave_action = create_action(
            self, "Leave", self.leave_mode, tooltip="Leave presentation mode (Esc)"
        )
        self._leave_action.setShortcut(QKeySequence("Esc"))
        window.installEventFilter(self)

    def enter_mode(self) -> None:
        window = self._window
        if self._workspace or not isinstance(window.page, Workspace):
            return
        self._hidden_bars = [bar for bar in self._bars if not bar.isHidden()]
        for bar in self._hidden_bars:
            bar.hide()
        self._workspace = window.page
        self._previous_window_state = window.windowState()
        window.page.start_presenting(self._leave_action, list_menu_actions(window.menuBar()))
        window.setWindowState(self._previous_window_state | Qt.WindowState.WindowFullScreen)

    def leave_mode(self) -> None:
        if workspace := self._workspace:
            self._workspace = None
            workspace.stop_presenting()
            for bar in self._hidden_bars:
                bar.show()
            self._window.setWindowState(self._previous_window_state)

    def on_page_changed(self) -> None:
        """Move presentation mode to the current page, or leave it if that is not a `Workspace`."""
        page = self._window.page
        self.toggle.setEnabled(isinstance(page, Workspace))
        if not isinstance(page, Workspace):
            self.leave_mode()
        elif self._workspace and page is not self._workspace:
            self._workspace.stop_presenting()
            self._workspace = page
            page.start_presenting(self._leave_action, list_menu_actions(self._window.menuBar()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Leave presentation mode when the window manager ends full screen."""
        if event.type() == QEvent.Type.WindowStateChange and not self._window.isFullScreen():
            self.leave_mode()
        return False
